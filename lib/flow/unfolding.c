// The dependences of a channel, in linear rather than quadratic number.
//
// Number the tokens, with the initial ones first. Tokens keep their order, so a firing whose last
// token is v waits for each firing of the writer whose first token u is not after v. Over all
// repetitions of the two, the closest such pair lies ceil((u - v) / G) steps of G tokens apart.
//
// Firings start in order. So if the reader's K takes just G tokens, a writer's firing needs a link
// only to the first that waits for it; and likewise the other way round, if the writer's firings
// also end in order. Otherwise the links go through a ring of junctions, in the order of u and v
// modulo G.
#include "lib/flow/unfolding.h"

#include "dialect/support/containers.h"
#include "dialect/support/integers.h"
#include "lib/flow/ratio.h"

#include <stdlib.h>

// After the start-up phases; it may be negative.
static int64_t steady_tokens(const NetChannel *channel) {
  return channel->tokens + channel->made->start.sum - channel->taken->start.sum;
}

static bool is_turn(const NetChannel *channel) {
  const Series *made = &channel->made->cycle, *taken = &channel->taken->cycle;
  return channel->from == channel->to && made->run_count == 1 && taken->run_count == 1 &&
         !is_idle(channel) && steady_tokens(channel) / taken->most == 1;
}

Unfolding unfolding_of(Arena *arena, const Net *net, bool is_timed) {
  Unfolding unfolding = {.net = net,
                         .is_timed = is_timed,
                         .k = ARENA_NEW(arena, int64_t, net->actor_count),
                         .turn = ARENA_NEW(arena, int, net->actor_count),
                         .links = ARENA_NEW(arena, Links, net->channel_count),
                         .exact = 1};
  for (int a = 0; a < net->actor_count; a++) {
    unfolding.k[a] = 1;
    unfolding.turn[a] = DSP_NONE;
  }
  for (int c = 0; c < net->channel_count; c++)
    if (is_turn(&net->channels[c]))
      unfolding.turn[net->channels[c].to] = c;
  return unfolding;
}

void unfolding_free(Unfolding *unfolding) {
  for (int c = 0; c < unfolding->net->channel_count; c++)
    arrfree(unfolding->links[c].list);
}

// One end of a channel, over its actor's K.
typedef struct {
  const Series *rate;
  int64_t firings, tokens;
  int64_t moving; // firings that move a token
} Side;

typedef struct {
  Side writer, reader;
  bool ends_in_order;
  int64_t step;
  int64_t whole_steps, rest; // of the initial tokens
  enum { NO_LINKS, TO_FIRST_READER, FROM_LAST_WRITER, THROUGH_RING } way;
} Meeting;

static Side side_of(const Series *rate, int64_t k) {
  return (Side){rate, k * rate->phases, k * rate->sum, k * rate->moving};
}

static Meeting meeting_of(const Unfolding *unfolding, int c) {
  const NetChannel *channel = &unfolding->net->channels[c];
  bool takes_turns = unfolding->turn[channel->from] != DSP_NONE;
  // A live self-loop adds nothing to an actor that fires once at a time.
  if (is_idle(channel) || (channel->from == channel->to && (takes_turns || !unfolding->is_timed)))
    return (Meeting){.step = 1, .way = NO_LINKS};
  Meeting meeting = {.writer = side_of(&channel->made->cycle, unfolding->k[channel->from]),
                     .reader = side_of(&channel->taken->cycle, unfolding->k[channel->to]),
                     .ends_in_order =
                         takes_turns || !unfolding->is_timed ||
                         unfolding->net->actors[channel->from].time->cycle.run_count == 1};
  meeting.step = common_divisor(meeting.writer.tokens, meeting.reader.tokens);
  meeting.whole_steps = (int64_t)divide_down(steady_tokens(channel), meeting.step);
  meeting.rest = steady_tokens(channel) - meeting.whole_steps * meeting.step;
  meeting.way = meeting.reader.tokens == meeting.step                            ? TO_FIRST_READER
                : meeting.writer.tokens == meeting.step && meeting.ends_in_order ? FROM_LAST_WRITER
                                                                                 : THROUGH_RING;
  return meeting;
}

int64_t count_links(const Unfolding *unfolding, int channel) {
  Meeting meeting = meeting_of(unfolding, channel);
  int64_t writers = meeting.writer.moving, readers = meeting.reader.moving;
  if (meeting.way == THROUGH_RING)
    return writers + readers + lesser(meeting.step, lesser(writers, readers));
  if (!meeting.ends_in_order)
    return writers;
  return lesser(saturated_product(writers, meeting.reader.tokens / meeting.step),
                saturated_product(readers, meeting.writer.tokens / meeting.step));
}

static void link_to_first_readers(Links *links, const Meeting *meeting) {
  const Side *writer = &meeting->writer, *reader = &meeting->reader;
  for (int64_t token = 0; token < writer->tokens;) {
    int64_t place = token + meeting->rest, steps = place / meeting->step;
    int64_t to = series_fit(reader->rate, place % meeting->step);
    if (meeting->ends_in_order) { // only the last writer of this firing's tokens counts
      int64_t end = series_sum(reader->rate, to + 1) + steps * meeting->step - meeting->rest;
      token = lesser(end, writer->tokens) - 1;
    }
    int64_t from = series_fit(writer->rate, token);
    arrput(links->list, ((Link){from, to, meeting->whole_steps + steps}));
    token = series_sum(writer->rate, from + 1);
  }
}

static void link_from_last_writers(Links *links, const Meeting *meeting) {
  const Side *writer = &meeting->writer, *reader = &meeting->reader;
  for (int64_t token = 0; token < reader->tokens;) {
    int64_t to = series_fit(reader->rate, token);
    int64_t place = series_sum(reader->rate, to + 1) - 1 - meeting->rest + meeting->step;
    int64_t steps = place / meeting->step - 1,
            from = series_fit(writer->rate, place % meeting->step);
    arrput(links->list, ((Link){from, to, meeting->whole_steps - steps}));
    token = series_sum(writer->rate, from + 1) + steps * meeting->step + meeting->rest;
  }
}

typedef struct {
  int64_t order; // twice the token's number modulo G, and one more for a reader
  Link link;     // without its junction
} Stop;

static int compare_stops(const void *a, const void *b) {
  int64_t first = ((const Stop *)a)->order, second = ((const Stop *)b)->order;
  return (first > second) - (first < second);
}

static void link_through_ring(Links *links, const Meeting *meeting) {
  const Side *writer = &meeting->writer, *reader = &meeting->reader;
  int64_t step = meeting->step;
  Stop *stops = NULL;
  for (int64_t token = 0; token < writer->tokens;) {
    int64_t from = series_fit(writer->rate, token), first = token + meeting->rest;
    Link link = {.from = from, .steps = meeting->whole_steps + first / step};
    arrput(stops, ((Stop){first % step * 2, link}));
    token = series_sum(writer->rate, from + 1);
  }
  for (int64_t token = 0; token < reader->tokens;) {
    int64_t to = series_fit(reader->rate, token), last = series_sum(reader->rate, to + 1) - 1;
    arrput(stops, ((Stop){last % step * 2 + 1, {.to = to, .steps = -(last / step)}}));
    token = last + 1;
  }
  if (stops)
    qsort(stops, arrlenu(stops), sizeof *stops, compare_stops);
  // A junction serves some writers, and the readers that follow them.
  int junction = 0;
  for (ptrdiff_t i = 0; i < arrlen(stops); i++) {
    bool is_reader = stops[i].order % 2;
    if (!is_reader && i > 0 && stops[i - 1].order % 2) {
      arrput(links->list, ((Link){~junction, ~(junction + 1), 0}));
      junction++;
    }
    *(is_reader ? &stops[i].link.from : &stops[i].link.to) = ~junction;
    arrput(links->list, stops[i].link);
  }
  arrput(links->list, ((Link){~junction, ~0, 1}));
  links->junction_count = junction + 1;
  arrfree(stops);
}

int64_t update_links(Unfolding *unfolding, int c) {
  const NetChannel *channel = &unfolding->net->channels[c];
  Links *links = &unfolding->links[c];
  int64_t writer_k = unfolding->k[channel->from], reader_k = unfolding->k[channel->to];
  if (links->writer_k == writer_k && links->reader_k == reader_k &&
      links->tokens == channel->tokens)
    return 0;
  Meeting meeting = meeting_of(unfolding, c);
  arrfree(links->list);
  *links = (Links){NULL, 0, meeting.step, writer_k, reader_k, channel->tokens};
  arrsetcap(links->list, (size_t)count_links(unfolding, c) + 2);
  if (meeting.way == TO_FIRST_READER)
    link_to_first_readers(links, &meeting);
  else if (meeting.way == FROM_LAST_WRITER)
    link_from_last_writers(links, &meeting);
  else if (meeting.way == THROUGH_RING)
    link_through_ring(links, &meeting);
  return arrlen(links->list);
}
