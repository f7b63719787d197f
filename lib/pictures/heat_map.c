// A matrix with row 0 at the bottom, so that one of [frequency, time] stands as a spectrogram does.
// A third axis is the channels.
#include "lib/files/signal.h"
#include "lib/pictures/grid.h"

#include <stdlib.h>

static const double depth = 100; // in dB, for complex values

typedef struct {
  int64_t columns, panels;
  bool is_complex;
  DspGrid *grids;
} HeatMap;

static void add_element(void *context, int64_t index, double complex value) {
  const HeatMap *map = context;
  int64_t place = index / map->panels;
  dsp_grid_add(&map->grids[index % map->panels], place % map->columns, place / map->columns,
               map->is_complex ? dsp_decibels(creal(value * conj(value))) : creal(value));
}

bool dsp_draw_heat_map(const DspPicture *picture) {
  const DspArray *layout = &picture->layout;
  HeatMap map = {.columns = layout->rank > 1 ? layout->shape[1] : 1,
                 .panels = layout->rank > 2 ? layout->shape[2] : 1,
                 .is_complex = picture->is_complex};
  if (map.panels > DSP_MOST_PLOTTED_CHANNELS)
    return DSP_FAILURE(picture->file->subject,
                       "a heat map takes a matrix, or one for each of at most %d channels, but the "
                       "result is %s",
                       DSP_MOST_PLOTTED_CHANNELS, dsp_array_type(layout).text);
  map.grids = dsp_grids_create(picture, map.panels, map.columns, picture->length);
  bool ok = map.grids && dsp_picture_visit(picture, add_element, &map);
  if (ok) {
    DspRange range = dsp_grids_range(map.grids, map.panels);
    dsp_page_begin(picture, DSP_PAGE_WIDE, map.panels);
    dsp_grids_draw(picture, map.grids, map.panels, (DspAxis){"Column", 0, 1},
                   (DspAxis){"Row", 0, 1}, map.is_complex ? "Magnitude (dB)" : "Value",
                   map.is_complex ? dsp_range_of_levels(range, depth) : range);
  }
  free(map.grids);
  return ok;
}
