// Messages, on standard error unless they have a listener. Each names what it is about:
// "TOOL: error: PATH (parameter 'NAME'): CAUSE".
#ifndef DSP_FILES_REPORT_H
#define DSP_FILES_REPORT_H

typedef struct {
  const char *severity; // "error", "warning" or "note"
  const char *position; // FILE:LINE:COL, or NULL
  const char *text;
  const char *excerpt; // lines to show below it; may be empty
} DspMessage;

typedef struct {
  const char *tool;
  const char *path;                                                 // may be NULL
  const char *parameter;                                            // may be NULL
  void (*listener)(const void *context, const DspMessage *message); // may be NULL
  const void *context;
} DspSubject;

void dsp_send_message(const DspSubject *subject, const DspMessage *message);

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
