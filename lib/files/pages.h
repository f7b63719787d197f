// Filling a long array costs more in page faults than in copying, unless its pages are huge.
#ifndef DSP_FILES_PAGES_H
#define DSP_FILES_PAGES_H

// Takes any block from malloc(), and leaves a small one alone.
void dsp_prefer_huge_pages(void *block);

#endif
