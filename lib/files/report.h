// Messages on standard error, each of which names what it is about:
// "TOOL: error: PATH (parameter 'NAME'): CAUSE".
#ifndef DSP_FILES_REPORT_H
#define DSP_FILES_REPORT_H

typedef struct {
  const char *tool;
  const char *path;      // may be NULL
  const char *parameter; // may be NULL
} DspSubject;

__attribute__((format(printf, 3, 4))) void
dsp_report(const DspSubject *subject, const char *severity, const char *format, ...);

// What a terminal takes for "erase from the cursor to the end of the line".
#define DSP_ERASE_LINE "\033[K"

// Makes way for a message, where a line of progress may stand.
void dsp_erase_progress(void);

#define DSP_REPORT_WARNING(subject, ...) dsp_report(subject, "warning", __VA_ARGS__)
#define DSP_REPORT_ERROR(subject, ...) dsp_report(subject, "error", __VA_ARGS__)

// Reports an error and yields false, so that a function can fail in one statement.
#define DSP_FAILURE(subject, ...) (DSP_REPORT_ERROR(subject, __VA_ARGS__), false)
#define DSP_NO_MEMORY(subject) DSP_FAILURE(subject, "out of memory")

#endif
