#include "lib/soc/machine.h"

static bool precedes(const Event *a, const Event *b) {
  return a->time != b->time ? a->time < b->time : a->number < b->number;
}

void post_event(Machine *m, Event event) {
  event.number = m->event_count++;
  ptrdiff_t hole = arrlen(m->events);
  arrput(m->events, event);
  for (; hole > 0 && precedes(&event, &m->events[(hole - 1) / 2]); hole = (hole - 1) / 2)
    m->events[hole] = m->events[(hole - 1) / 2];
  m->events[hole] = event;
}

Event next_event(Machine *m) {
  Event first = m->events[0], last = arrpop(m->events);
  ptrdiff_t hole = 0, count = arrlen(m->events);
  for (ptrdiff_t child = 1; child < count; hole = child, child = (2 * hole) + 1) {
    child += child + 1 < count && precedes(&m->events[child + 1], &m->events[child]);
    if (!precedes(&m->events[child], &last))
      break;
    m->events[hole] = m->events[child];
  }
  m->events[hole] = last;
  m->now = first.time;
  return first;
}
