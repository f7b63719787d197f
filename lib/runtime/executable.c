// The command line of a built executable, and its --help.
#include "lib/files/format.h"
#include "lib/runtime/job_state.h"
#include "lib/runtime/support.h"

#include <stdio.h>
#include <string.h>

static void print_parameter(const DspPort *port) {
  const DspArray *value = &port->value;
  printf("  %s: %s", port->name, dsp_array_type(value).text);
  if (port->is_streamed) {
    puts(" (streamed)");
  } else if (value->data && value->rank == 0) {
    printf(" = ");
    dsp_print((int32_t)value->element, 0, value->shape, value->data);
  } else {
    puts(value->data ? " (has a default)" : "");
  }
}

static void print_help(const char *tool, const DspSignature *signature) {
  printf("usage: %s [NAME=VALUE ...] [-o FILE ...] [--rate HZ]\n\n"
         "  NAME=VALUE  a number, a list such as [1,2], a file, FILE:CHANNEL or FILE:COLUMN\n"
         "  -o FILE     once per result; without it, results are printed\n"
         "  --rate HZ   the sample rate of audio and SigMF outputs\n"
         "  --block N   the most items that a stream gets at a time\n"
         "  --format NAME=FORMAT\n"
         "              the format of a parameter's file, or of -o NAME, whatever its ending\n"
         "  --sample-format TYPE\n"
         "              how audio, SigMF and -o - store samples: u8, i16, i24, i32, f32, f64\n"
         "  --plot VIEW what a .png or .svg shows: waveform, heatmap, spectrum, spectrogram,\n"
         "              response or constellation\n"
         "  --decimal point|comma, --time s|ms|us|ns|none, --skip-lines N\n"
         "              settle what a text file leaves open\n\n"
         "The FILE - is standard input or output, raw or with an ending as in -.wav\n"
         "Formats: %s\n",
         tool, dsp_format_endings().text);
  if (signature->parameter_count > 0)
    puts("\nParameters:");
  for (int32_t i = 0; i < signature->parameter_count; i++)
    print_parameter(&signature->parameters[i]);
  if (signature->result_count > 0)
    puts("\nResults:");
  for (int32_t i = 0; i < signature->result_count; i++)
    printf("  %s\n", dsp_array_type(&signature->results[i].value).text);
}

static DspStatus run_command(DspJob *job, const DspProgram *program, int argc, char **argv) {
  bool takes_options = true;
  for (int next = 1; next < argc;) {
    const char *argument = argv[next];
    if (takes_options && strcmp(argument, "--") == 0) {
      takes_options = false;
      next++;
      continue;
    }
    if (takes_options && (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0)) {
      print_help(job->subject.tool, &program->signature);
      return dsp_job_flush(job) ? DSP_OK : DSP_BAD_INPUT;
    }
    int position = next;
    DspStatus status = takes_options || argument[0] != '-'
                           ? dsp_job_take_argument(job, argc, argv, &next)
                           : DSP_OK;
    if (status != DSP_OK)
      return status;
    if (next == position) {
      DSP_REPORT_ERROR(&job->subject, "unknown argument '%s'; see --help", argument);
      return DSP_BAD_USAGE;
    }
  }
  DspStatus status = dsp_job_prepare(job, &program->signature);
  return status == DSP_OK ? dsp_job_run(job, program) : status;
}

int dsp_job_main_on(const DspProgram *program, DspBackEnd back_end, int argc, char **argv) {
  DspJob *job = dsp_job_create(argc > 0 ? basename(argv[0]) : "program");
  if (!job)
    return DSP_BAD_INPUT;
  dsp_job_set_back_end(job, back_end);
  DspStatus status = run_command(job, program, argc, argv);
  dsp_job_destroy(job);
  return (int)status;
}

int dsp_job_main(const DspProgram *program, int argc, char **argv) {
  return dsp_job_main_on(program, (DspBackEnd){0}, argc, argv);
}
