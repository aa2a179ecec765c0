// Past this many pairs of words, all that lies between the common start and end is marked.
const MOST_PAIRS = 4_000_000;
const WORD = /\p{Ideographic}|[\p{L}\p{M}\p{N}_]+(?:[.,'’]\p{N}+)*|\s+|[^]/gu;

// For each side, which words belong to a longest common subsequence.
function commonWords(left, right) {
  const kept = [left.map(() => false), right.map(() => false)];
  let start = 0;
  let [rows, columns] = [left.length, right.length];
  for (; start < Math.min(rows, columns) && left[start] === right[start]; start++) {
    kept[0][start] = kept[1][start] = true;
  }
  while (Math.min(rows, columns) > start && left[rows - 1] === right[columns - 1]) {
    kept[0][--rows] = kept[1][--columns] = true;
  }
  if ((rows - start) * (columns - start) > MOST_PAIRS) return kept;
  const width = columns - start + 1;
  const scores = new Uint32Array((rows - start + 1) * width);
  const cell = (i, j) => (i - start) * width + j - start;
  for (let i = rows - 1; i >= start; i--) {
    // A shared word outweighs shared spaces, or the spaces would decide the alignment.
    const weight = left[i].trim() ? 8 : 1;
    for (let j = columns - 1; j >= start; j--) {
      scores[cell(i, j)] =
        left[i] === right[j]
          ? scores[cell(i + 1, j + 1)] + weight
          : Math.max(scores[cell(i + 1, j)], scores[cell(i, j + 1)]);
    }
  }
  for (let i = start, j = start; i < rows && j < columns; ) {
    if (left[i] === right[j]) kept[0][i++] = kept[1][j++] = true;
    else if (scores[cell(i + 1, j)] >= scores[cell(i, j + 1)]) i++;
    else j++;
  }
  return kept;
}

function marked(words, kept, tag) {
  const stretches = [];
  words.forEach((word, at) => {
    const changed = !kept[at] || (word === " " && kept[at - 1] === false && kept[at + 1] === false);
    if (stretches.at(-1)?.changed === changed) stretches.at(-1).text += word;
    else stretches.push({ changed, text: word });
  });
  return stretches.map(({ changed, text }) => (changed ? element(tag, "", text) : text));
}

function markChanges(before, after) {
  const [left, right] = [before, after].map((text) => text.match(WORD) ?? []);
  const kept = commonWords(left, right);
  return [marked(left, kept[0], "del"), marked(right, kept[1], "ins")];
}
