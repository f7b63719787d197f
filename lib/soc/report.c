// The figures of a run. The summary on standard error is drawn from their JSON.
#include "lib/soc/machine.h"

#include <jansson.h>

static double share_of_run(const Machine *m, double cycles) {
  return m->end > 0 ? cycles / m->end : 0;
}

static double per_second(const Machine *m, int64_t count) {
  return share_of_run(m, (double)count) * m->design->platform->clock;
}

static json_t *link_end(Tile tile, bool is_router) {
  return json_sprintf("%s %d,%d", is_router ? "router" : "tile", tile.x, tile.y);
}

static json_t *links_json(const Machine *m) {
  const PlatformMesh *mesh = &m->design->platform->mesh;
  json_t *links = json_array();
  for (int i = 0; i < mesh->width * mesh->height; i++) {
    Tile tile = {i % mesh->width, i / mesh->width};
    for (Heading heading = EAST; heading < LINKS_PER_TILE; heading++) {
      const Link *link = link_at(m, tile, heading);
      if (link->packets > 0)
        json_array_append_new(
            links, json_pack("{so so sI sI sf}", "from", link_end(tile, heading != FROM_TILE), "to",
                             link_end(neighbour(tile, heading), heading != TO_TILE), "packets",
                             (json_int_t)link->packets, "bytes", (json_int_t)link->bytes, "load",
                             share_of_run(m, link->busy)));
    }
  }
  return links;
}

static json_t *report_json(const Machine *m) {
  const Platform *platform = m->design->platform;
  json_t *cores = json_object(), *outputs = json_object();
  for (const Core *core = m->cores; core < m->cores + m->core_count; core++) {
    if (core->site->port == DSP_NONE)
      json_object_set_new(cores, core->site->name,
                          json_pack("{sI sf sf}", "firings", (json_int_t)core->firings, "busy",
                                    core->busy, "load", share_of_run(m, core->busy)));
    else if (m->design->graph.actors[core->site->port].kind == FLOW_OUTPUT)
      json_object_set_new(outputs, m->design->graph.actors[core->site->port].name,
                          json_pack("{sI sf}", "tokens", (json_int_t)core->firings, "per_second",
                                    per_second(m, core->firings)));
  }
  json_t *central = json_pack("{sI sI sf sf}", "interrupts", (json_int_t)m->central.interrupts,
                              "starts", (json_int_t)m->central.starts, "busy", m->central.busy,
                              "load", share_of_run(m, m->central.busy));
  return json_pack("{ss sf ss sf so sI sf sI so so so so}", "platform", platform->name, "clock",
                   platform->clock, "sync", SYNC_NAMES[m->simulator->config.sync], "cycles", m->end,
                   "latency", m->iterations > 0 ? json_real(m->latency) : json_null(), "iterations",
                   (json_int_t)m->iterations, "throughput", per_second(m, m->iterations),
                   "untimed_firings", (json_int_t)m->untimed_firings, "outputs", outputs, "cores",
                   cores, "central", central, "links", links_json(m));
}

void write_report(const Machine *m, FILE *out) {
  json_t *report = report_json(m);
  json_dumpf(report, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
  fputc('\n', out);
  json_decref(report);
}

static double number_at(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

static void print_time(const Machine *m, const char *label, double cycles) {
  fprintf(stderr, "  %-12s%.0f cycles, %.6g us\n", label, cycles,
          1e6 * cycles / m->design->platform->clock);
}

void print_summary(const Machine *m) {
  json_t *report = report_json(m), *item = NULL;
  const char *name = NULL;
  size_t index = 0;
  fflush(stdout);
  fprintf(stderr, "simulated on a model of %s, synchronised by %s\n", m->design->platform->name,
          SYNC_NAMES[m->simulator->config.sync]);
  if (m->iterations > 0)
    print_time(m, "latency", m->latency);
  print_time(m, "whole run", m->end);
  fprintf(stderr, "  %-12s%.6g iterations/s, over %jd\n", "throughput",
          number_at(report, "throughput"), (intmax_t)m->iterations);
  if (m->untimed_firings > 0)
    fprintf(stderr, "  %-12s%jd firings after the last whole iteration\n", "not timed",
            (intmax_t)m->untimed_firings);
  json_object_foreach (json_object_get(report, "cores"), name, item)
    fprintf(stderr, "  core %-30sload %5.1f%%  %.0f firings\n", name, 100 * number_at(item, "load"),
            number_at(item, "firings"));
  fprintf(stderr, "  %-35sload %5.1f%%  %jd interrupts, %jd starts\n", "central controller",
          100 * share_of_run(m, m->central.busy), (intmax_t)m->central.interrupts,
          (intmax_t)m->central.starts);
  json_array_foreach (json_object_get(report, "links"), index, item)
    if (number_at(item, "bytes") > 0)
      fprintf(stderr, "  link %-13s-> %-14sload %5.1f%%  %.0f bytes\n",
              json_string_value(json_object_get(item, "from")),
              json_string_value(json_object_get(item, "to")), 100 * number_at(item, "load"),
              number_at(item, "bytes"));
  json_decref(report);
}
