// Writes numbers and nothing else, as they are printed: a line for each element of a vector, or for
// each row of a matrix.
#include "lib/files/bytes.h"
#include "lib/runtime/print.h"
#include "lib/text/table.h"

#include <stdlib.h>

bool dsp_text_accepts(const DspFormat *format, const DspArray *type, const DspSubject *subject) {
  (void)format;
  return type->rank <= 2 ||
         DSP_FAILURE(subject, "a table has two axes, but the result has %d; use .npy", type->rank);
}

bool dsp_text_start_writing(DspFile *file) {
  file->encoding = dsp_encoding_of(file->layout.element);
  return true;
}

bool dsp_text_write(DspFile *file, const void *samples, int64_t count) {
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  if (!stream)
    return DSP_NO_MEMORY(file->subject);
  DspElement element = file->layout.element;
  int64_t columns = file->layout.rank == 2 ? file->layout.shape[1] : 1;
  for (int64_t i = 0; i < count; i++) {
    dsp_print_element(stream, element,
                      (const char *)samples + ((size_t)i * dsp_element_size(element)));
    fputc((file->sample_count + i + 1) % columns ? file->format->delimiter : '\n', stream);
  }
  bool ok = (fclose(stream) == 0 || DSP_NO_MEMORY(file->subject)) &&
            dsp_file_write_bytes(file, text, size);
  free(text);
  return ok;
}
