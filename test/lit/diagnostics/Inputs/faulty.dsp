# Imported by ../import-notes.dsp.
def mask(x) { return x & 1; }
