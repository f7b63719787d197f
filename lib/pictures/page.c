// The look that all views share.
#include "lib/pictures/page.h"

#include <locale.h>
#include <stdarg.h>
#include <string.h>
#include <wchar.h>

enum {
  PAGE_WIDTH = 1000,
  SQUARE_WIDTH = 760,
  SQUARE_HEIGHT = 680,
  LONE_PANEL_HEIGHT = 480,
  PANEL_HEIGHT = 280,
  LABELS_HEIGHT = 130, // of what surrounds a frame
  LONGEST_TITLE = 90,  // in characters
};

// The colours of lines are Okabe and Ito's, and those of maps follow viridis; both suit the
// colour-blind.
static const char style[] =
    "set border linecolor rgb '#606060'\n"
    "set tics out nomirror scale 0.6\n"
    "set format '%.9g'\n"
    "set grid linetype 1 linecolor rgb '#e4e4e4'\n"
    "set key tmargin right horizontal samplen 2\n"
    "set linetype 1 linecolor rgb '#0072b2'\n"
    "set linetype 2 linecolor rgb '#d55e00'\n"
    "set linetype 3 linecolor rgb '#009e73'\n"
    "set linetype 4 linecolor rgb '#cc79a7'\n"
    "set palette defined (0 '#440154', 1 '#3b528b', 2 '#21918c', 3 '#5ec962', 4 '#fde725')\n"
    "set lmargin 13\n";

DspRange dsp_range_padded(DspRange range, double least_width) {
  if (range.low > range.high)
    range = (DspRange){0, 0};
  double width = range.high - range.low;
  double size = fmax(fabs(range.low), fabs(range.high));
  // A constant needs room too, and ticks must differ in the digits that they show.
  least_width = fmax(least_width, width > 0 ? size * 1e-7 : (size > 0 ? size / 5 : 2));
  double margin = fmax(width / 25, (least_width - width) / 2);
  return (DspRange){range.low - margin, range.high + margin};
}

DspRange dsp_range_of_levels(DspRange range, double depth) {
  return (DspRange){fmax(range.low, range.high - depth), range.high};
}

DspAxis dsp_time_axis(const DspPicture *picture) {
  return picture->rate > 0 ? (DspAxis){"Time (s)", 0, 1 / picture->rate}
                           : (DspAxis){"Sample", 0, 1};
}

DspAxis dsp_frequency_axis(const DspPicture *picture, int64_t size) {
  double rate = picture->rate > 0 ? picture->rate : 1;
  return (DspAxis){picture->rate > 0 ? "Frequency (Hz)" : "Frequency (cycles per sample)",
                   picture->is_complex ? -rate / 2 : 0, rate / (double)size};
}

int64_t dsp_bin_count(const DspPicture *picture, int64_t size) {
  return picture->is_complex ? size : (size / 2) + 1;
}

int64_t dsp_bin_place(const DspPicture *picture, int64_t size, int64_t bin) {
  return picture->is_complex ? (bin + (size / 2)) % size : bin;
}

static int panel_height(int64_t panels) {
  return panels > 1 ? PANEL_HEIGHT : LONE_PANEL_HEIGHT;
}

int dsp_frame_height(int64_t panels) {
  return panel_height(panels) - LABELS_HEIGHT;
}

void dsp_page_print(const DspPicture *picture, const char *format, ...) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  locale_t former = uselocale(plain);
  va_list arguments;
  va_start(arguments, format);
  vfprintf(picture->script, format, arguments);
  va_end(arguments);
  uselocale(former);
  if (plain)
    freelocale(plain);
}

// Every byte is written as an octal escape. gnuplot expands those after it has looked for quotes,
// backticks and macros, so none of the text can act as one. What is no printable UTF-8 becomes '?'.
static void print_string(FILE *script, const char *text) {
  locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
  locale_t former = uselocale(unicode);
  fputc('"', script);
  for (int count = 0; *text && count < LONGEST_TITLE; count++) {
    wchar_t character = 0;
    size_t size = mbrtowc(&character, text, strlen(text), &(mbstate_t){0});
    // The SVG terminal would pass "&#x" on as markup.
    if (size > strlen(text) || wcwidth(character) < 0 || strncmp(text, "&#", 2) == 0) {
      fputs("\\077", script);
      text++;
      continue;
    }
    while (size-- > 0)
      fprintf(script, "\\%03o", (unsigned char)*text++);
  }
  fputs(*text ? "\\056\\056\\056\"" : "\"", script);
  uselocale(former);
  if (unicode)
    freelocale(unicode);
}

void dsp_page_begin(const DspPicture *picture, DspPageShape shape, int64_t panels) {
  bool is_square = shape == DSP_PAGE_SQUARE;
  fprintf(picture->script,
          "set encoding utf8\n"
          "set terminal %s size %d,%d noenhanced font 'sans-serif,11' background 'white'\n%s",
          picture->file->format->terminal, is_square ? SQUARE_WIDTH : PAGE_WIDTH,
          (int)panels * (is_square ? SQUARE_HEIGHT : panel_height(panels)), style);
  fprintf(picture->script, "%sset multiplot layout %d,1 title ",
          is_square ? "set size square\n" : "set rmargin 5\n", (int)panels);
  print_string(picture->script, picture->file->format->options->title);
  fputs(" noenhanced\n", picture->script);
}

void dsp_page_set_axis(const DspPicture *picture, const char *name, const char *label,
                       DspRange range) {
  if (!(range.low < range.high))
    range = dsp_range_padded(range, 0);
  dsp_page_print(picture, "set %slabel '%s'\nset %srange [%.17e:%.17e]\n", name, label, name,
                 range.low, range.high);
}

void dsp_page_name_channel(const DspPicture *picture, int64_t channel, int64_t channels) {
  if (channels > 1)
    fprintf(picture->script, "set title 'Channel %d' offset 0,-0.7\n", (int)channel);
}
