"""Every Python process of a test starts with this. Collecting garbage is much of an SDK's cost."""

import atexit
import gc

gc.set_threshold(200_000, 20, 20)
# At exit, what is in a cycle is then not finalised: a test's app closes the files that it writes.
atexit.register(gc.freeze)
