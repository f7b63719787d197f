// Complex samples in their plane: as dots, or as a density once dots would hide one another.
#include "lib/files/signal.h"
#include "lib/pictures/grid.h"

#include <stdlib.h>

enum { MOST_DOTS = 10000, CELLS = 255 };

static const char in_phase[] = "In-phase (I)", quadrature[] = "Quadrature (Q)";

typedef struct Plane Plane;

struct Plane {
  const DspPicture *picture;
  void (*take)(Plane *plane, double i, double q);
  double held; // the I of two real channels, until its Q comes
  double reach;
  DspGrid *grid;
};

static void add_sample(void *context, int64_t index, double complex value) {
  Plane *plane = context;
  bool is_complex = plane->picture->is_complex;
  double i = is_complex ? creal(value) : plane->held;
  double q = is_complex ? cimag(value) : creal(value);
  plane->held = q;
  if ((is_complex || index % 2 == 1) && isfinite(i) && isfinite(q))
    plane->take(plane, i, q);
}

static bool visit_points(Plane *plane, void (*take)(Plane *, double, double)) {
  plane->take = take;
  return dsp_picture_visit(plane->picture, add_sample, plane);
}

static void extend_reach(Plane *plane, double i, double q) {
  plane->reach = fmax(plane->reach, fmax(fabs(i), fabs(q)));
}

static void print_dot(Plane *plane, double i, double q) {
  dsp_page_print(plane->picture, "%.6g %.6g\n", i, q);
}

static bool draw_dots(Plane *plane) {
  const DspPicture *picture = plane->picture;
  DspRange range = {-plane->reach, plane->reach};
  dsp_page_set_axis(picture, "x", in_phase, range);
  dsp_page_set_axis(picture, "y", quadrature, range);
  fputs("plot '-' with points pointtype 7 pointsize 0.45 notitle\n", picture->script);
  print_dot(plane, 2 * plane->reach, 0); // unseen, in case there is no other
  bool ok = visit_points(plane, print_dot);
  fputs("e\n", picture->script);
  return ok;
}

static void count_point(Plane *plane, double i, double q) {
  double *cell = dsp_grid_cell(plane->grid, (int64_t)(((i / plane->reach) + 1) * CELLS / 2),
                               (int64_t)(((q / plane->reach) + 1) * CELLS / 2));
  *cell = isnan(*cell) ? 1 : *cell + 1;
}

static bool draw_density(Plane *plane) {
  const DspPicture *picture = plane->picture;
  plane->grid = dsp_grids_create(picture, 1, CELLS, CELLS);
  bool ok = plane->grid && visit_points(plane, count_point);
  if (ok) {
    double most = dsp_grids_range(plane->grid, 1).high;
    for (int i = 0; i < CELLS * CELLS; i++)
      plane->grid->cells[i] = dsp_decibels(plane->grid->cells[i] / most);
    double step = 2 * plane->reach / CELLS;
    double start = (step / 2) - plane->reach;
    dsp_grids_draw(picture, plane->grid, 1, (DspAxis){in_phase, start, step},
                   (DspAxis){quadrature, start, step}, "Density (dB)",
                   (DspRange){dsp_decibels(1 / most), 0});
  }
  free(plane->grid);
  return ok;
}

bool dsp_draw_constellation(const DspPicture *picture) {
  if (!picture->is_complex && picture->channels != 2)
    return DSP_FAILURE(
        picture->file->subject,
        "a constellation needs complex samples or two channels, but the result is %s",
        dsp_array_type(&picture->layout).text);
  Plane plane = {.picture = picture};
  if (!visit_points(&plane, extend_reach))
    return false;
  plane.reach = plane.reach > 0 ? 1.15 * plane.reach : 1;
  dsp_page_begin(picture, DSP_PAGE_SQUARE, 1);
  int64_t points = picture->length * (picture->is_complex ? picture->channels : 1);
  return points <= MOST_DOTS ? draw_dots(&plane) : draw_density(&plane);
}
