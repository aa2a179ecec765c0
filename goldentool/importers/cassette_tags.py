"""The YAML tags in a VCR cassette, which goldentool's YAML does not have."""

import re

_CASSETTE = r"(?m)^(?:http_)?interactions:"
_BINARY = r'(?m)(?<=[:-] )!!?binary (?:""|\|-?((?:\r?\n +[A-Za-z0-9+/=]+(?=\r?$))*))'
_TEXT = r"(?<=[:-] )!!python/(?:unicode|str) "


def without_tags(text: str) -> str:
    """Bytes are spelt as Ruby's VCR spells them in JSON, and every line keeps its number."""

    def spelt(found: re.Match[str]) -> str:
        lines = (found[1] or "").split()
        return f'{{base64_string: "{"".join(lines)}"}}' + "\n" * len(lines)

    return re.sub(_TEXT, "", re.sub(_BINARY, spelt, text)) if re.search(_CASSETTE, text) else text
