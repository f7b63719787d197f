// The inside of a job, shared by the files that implement job.h: job.c takes the arguments,
// parameters.c gives the parameters their values, formats.c decides what files hold, inputs.c
// decides when files are read, run.c calls a function, stream.c and graph_job.c drive a stream and
// a graph, and outputs.c delivers the results.
#ifndef DSP_RUNTIME_JOB_STATE_H
#define DSP_RUNTIME_JOB_STATE_H

#include "lib/files/reader.h"
#include "lib/files/writer.h"
#include "lib/runtime/job.h"
#include "lib/runtime/meter.h"

#include <signal.h>

// Strings that the command line owns.
typedef struct {
  const char **items;
  int count;
} DspJobStrings;

struct DspJob {
  DspSubject subject;        // for messages that concern no one file or parameter
  DspJobStrings assignments; // each NAME=VALUE
  DspJobStrings outputs;
  DspJobStrings formats;     // each NAME=FORMAT of --format
  const char *sample_format; // from --sample-format, or NULL
  double output_rate;        // from --rate, or 0
  int64_t iterations;        // from --iterations, or 0
  int64_t block;             // the most items that a stream gets at a time, from --block, or 0
  DspFileOptions options;
  DspBackEnd back_end; // or zeros

  // The rest is set by binding.
  const DspSignature *signature;
  DspSignal *values;     // one for each parameter
  DspReader **readers;   // one for each parameter; NULL unless its file is yet to be read
  int32_t channel_count; // how many times the program runs
  double input_rate;     // of the files that have one, or 0
  DspMeter *meter;       // while it runs; may be NULL
};

DspFormat dsp_job_input_format(const DspJob *job, const DspPort *port, const char *path);
// An output whose format nothing names, such as /dev/null, takes the elements as they are.
DspFormat dsp_job_output_format(const DspJob *job, int index, DspElement element);
bool dsp_job_names_output_format(const DspJob *job, int index);

// Check that each --format, and any --sample-format, applies to some file.
bool dsp_job_check_format_names(const DspJob *job);
bool dsp_job_check_sample_format(const DspJob *job, const DspSignature *signature);

// --decimal, --time, --skip-lines and --plot.
DspStatus dsp_job_take_decimal(DspJob *job, const char *text);
DspStatus dsp_job_take_time(DspJob *job, const char *text);
DspStatus dsp_job_take_skipped_lines(DspJob *job, const char *text);
DspStatus dsp_job_take_view(DspJob *job, const char *text);

// Checks that the outputs suit --plot.
bool dsp_job_check_view(const DspJob *job, const DspSignature *signature);
// The parameter that --plot=response gives a test signal to, or -1.
int32_t dsp_job_probed_parameter(const DspJob *job, const DspSignature *signature);
// Sets the title, and that signal, once the assignments have been read.
bool dsp_job_prepare_pictures(DspJob *job);

// The VALUE that the command line gives to a name, or NULL.
const char *dsp_job_assigned_text(const DspJob *job, const char *name);

// The index of the parameter of this name, or -1.
int32_t dsp_job_find_parameter(const DspJob *job, const char *name);

// The value of the parameter of this name, which may still be unset; NULL if there is none.
DspSignal *dsp_job_find_value(const DspJob *job, const char *name);

// The value of a real scalar parameter; NaN if there is no such thing.
double dsp_job_scalar(const DspJob *job, const char *name);

void dsp_job_release_values(DspJob *job);

// Reads the rest of a parameter's file, if it has one open.
bool dsp_job_read_whole(DspJob *job, int32_t parameter);

// Starts the meter, on the files that are yet to be read.
void dsp_job_start_meter(DspJob *job);

// Reads the files that are not worth streaming.
bool dsp_job_read_short_files(DspJob *job);

// Sets the arguments of one channel: the values of the program's parameters that are not streamed.
void dsp_job_set_arguments(const DspJob *job, const DspSignature *signature, int32_t channel,
                           DspArray *arguments);

bool dsp_job_run_stream(const DspJob *job, const DspProgram *program);
bool dsp_job_run_graph(const DspJob *job, const DspProgram *program);

// For messages about a result: its file, if it has one.
DspSubject dsp_job_output_subject(const DspJob *job, int index);

// Checks the number and the formats of the outputs against the results.
DspStatus dsp_job_check_outputs(const DspJob *job, const DspSignature *signature);

// Checks, before the program runs, that each output that needs a sample rate will have one.
DspStatus dsp_job_check_rates(const DspJob *job, const DspSignature *signature);

// How many samples a result has for each of the input; 0 if that is not known.
double dsp_job_rate_ratio(const DspJob *job, const DspSignature *signature, int32_t index,
                          const DspArray *result);

// Sets the rate of each result that has an output.
void dsp_job_set_rates(const DspJob *job, const DspSignature *signature, DspSignal *results);

// The files of a job's outputs, of which all are committed or none.
typedef struct {
  DspWriter **writers;
  struct sigaction on_size_limit, on_closed_pipe; // as they were before
} DspOutputs;

// Close the outputs even after a failure.
bool dsp_job_begin_outputs(const DspJob *job, DspOutputs *outputs);
// `model` is as for dsp_writer_open.
bool dsp_job_open_output(const DspJob *job, DspOutputs *outputs, int index, const DspSignal *model);
// Commits them if `is_complete`, and returns whether it has.
bool dsp_job_close_outputs(const DspJob *job, DspOutputs *outputs, bool is_complete);

// Writes the results to their outputs, or prints them if there are none.
bool dsp_job_deliver(const DspJob *job, const DspSignal *results, int32_t result_count);

// Prints a row for each element, with a column for each channel, or as dsp_print does if there is
// one.
bool dsp_job_print(const DspJob *job, DspSignal result);

// Fails if anything that was printed has not reached standard output.
bool dsp_job_flush(const DspJob *job);

#endif
