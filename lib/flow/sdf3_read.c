// Reads SDF3 XML as files have it rather than as its schema says: the tags do not tell SDF from
// CSDF, and whatever does not bear on the analysis is ignored, unconnected ports included.
#include "lib/flow/formats.h"

#include "dialect/dsp/remarks.h"
#include "dialect/support/containers.h"
#include "lib/flow/phases_text.h"
#include "lib/flow/xml.h"

#include <inttypes.h>
#include <string.h>

// Together they keep the analysis within its memory.
enum { MAX_ACTORS = 100000, MAX_CHANNELS = 250000, MAX_RUNS = 20000000 };

typedef struct {
  const XmlElement *element;
  int number;
  bool is_connected;
} Named;

// stb_ds's map from strings.
typedef struct {
  const char *key;
  Named value;
} Names;

typedef struct {
  Arena *arena, scratch;
  MlirContext context;
  const char *file;
  FlowActor *actors;     // stb_ds array
  FlowChannel *channels; // stb_ds array
  Names *actor_names, *port_names, *channel_names;
  // For each actor, the first of its lists to be read, which the others must match.
  struct Shape {
    const XmlElement *element;
    int64_t start, cycle;
  } *shapes;
  // stb_ds's map. Large graphs repeat their lists, which then share their memory.
  struct {
    const char *key;
    FlowSequence value;
  } *lists;
  int64_t run_count;
} Reader;

static MlirLocation at_line(const Reader *reader, int line) {
  return mlirLocationFileLineColGet(reader->context, mlirStringRefCreateFromCString(reader->file),
                                    line > 0 ? (unsigned)line : 1, 1);
}

// Always false.
PRINTF_LIKE(3) static bool reject(Reader *reader, const XmlElement *at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report_at(at_line(reader, at->line), MlirDiagnosticError, "%s",
            arena_vformat(&reader->scratch, format, arguments));
  va_end(arguments);
  return false;
}

static const char *required(Reader *reader, const XmlElement *element, const char *name) {
  const char *value = xml_attribute(element, name);
  if (!value)
    reject(reader, element, "<%s> needs the attribute '%s'", element->name, name);
  return value;
}

static const char *keep(Reader *reader, const char *text) {
  return arena_string(reader->arena, text, strlen(text));
}

static Named *look_up(Names **names, const char *name) {
  ptrdiff_t place = shgeti(*names, name);
  return place < 0 ? NULL : &(*names)[place].value;
}

static const char *port_key(Reader *reader, int actor, const char *port) {
  return arena_format(&reader->scratch, "%d %s", actor, port);
}

static bool check_value(Reader *reader, const XmlElement *element, const char *name,
                        const char *problem) {
  const char *text = xml_attribute(element, name);
  return !problem || reject(reader, element, "cannot read %s=\"%.40s%s\": %s", name, text,
                            strlen(text) > 40 ? "..." : "", problem);
}

static bool read_optional_count(Reader *reader, const XmlElement *element, const char *name,
                                int64_t *count) {
  const char *text = xml_attribute(element, name);
  return !text || check_value(reader, element, name, parse_count(text, count));
}

static const char *shape_text(Reader *reader, struct Shape shape) {
  const char *text = arena_format(&reader->scratch, "%" PRId64 " phase%s", shape.cycle,
                                  shape.cycle == 1 ? "" : "s");
  return shape.start
             ? arena_format(&reader->scratch, "%s after %" PRId64 " at start-up", text, shape.start)
             : text;
}

static bool read_list(Reader *reader, const XmlElement *element, const char *name,
                      FlowSequence *sequence) {
  const char *text = required(reader, element, name);
  if (!text)
    return false;
  ptrdiff_t known = shgeti(reader->lists, text);
  if (known >= 0) {
    *sequence = reader->lists[known].value;
    return true;
  }
  if (!check_value(reader, element, name, parse_sequence(reader->arena, text, sequence)))
    return false;
  shput(reader->lists, text, *sequence);
  reader->run_count += (int64_t)sequence->start.run_count + sequence->cycle.run_count;
  return reader->run_count <= MAX_RUNS ||
         reject(reader, element, "the graph has more than %d runs of phases", MAX_RUNS);
}

static bool read_sequence(Reader *reader, const XmlElement *element, const char *name, int actor,
                          FlowSequence *sequence) {
  if (!read_list(reader, element, name, sequence))
    return false;
  struct Shape shape = {element, dsp_phase_count(sequence->start),
                        dsp_phase_count(sequence->cycle)};
  struct Shape *first = &reader->shapes[actor];
  if (!first->element)
    *first = shape;
  if (shape.start == first->start && shape.cycle == first->cycle)
    return true;
  return reject(reader, element, "this %s of actor '%s' has %s, but the list on line %d has %s",
                name, reader->actors[actor].name, shape_text(reader, shape), first->element->line,
                shape_text(reader, *first));
}

static bool read_actor(Reader *reader, const XmlElement *element) {
  const char *name = required(reader, element, "name");
  int number = (int)arrlen(reader->actors);
  if (!name)
    return false;
  if (number == MAX_ACTORS)
    return reject(reader, element, "the graph has more than %d actors", MAX_ACTORS);
  if (look_up(&reader->actor_names, name))
    return reject(reader, element, "there are two actors called '%s'", name);
  shput(reader->actor_names, name, ((Named){element, number, false}));
  FlowActor actor = {.name = keep(reader, name), .location = at_line(reader, element->line)};
  const char *type = xml_attribute(element, "type");
  actor.operation = type && type[0] ? keep(reader, type) : actor.name;
  arrput(reader->actors, actor);
  for (const XmlElement *port = xml_child(element, "port"); port; port = xml_sibling(port)) {
    const char *port_name = required(reader, port, "name");
    if (!port_name)
      return false;
    const char *key = port_key(reader, number, port_name);
    if (look_up(&reader->port_names, key))
      return reject(reader, port, "actor '%s' has two ports called '%s'", name, port_name);
    shput(reader->port_names, key, ((Named){.element = port}));
  }
  return true;
}

// DSP_NONE after an error.
static int find_actor(Reader *reader, const XmlElement *element, const char *attribute) {
  const char *name = required(reader, element, attribute);
  const Named *actor = name ? look_up(&reader->actor_names, name) : NULL;
  if (name && !actor)
    reject(reader, element, "there is no actor '%s'", name);
  return actor ? actor->number : DSP_NONE;
}

static bool read_end(Reader *reader, const XmlElement *element, const char *channel, bool is_source,
                     FlowEnd *end) {
  end->actor = find_actor(reader, element, is_source ? "srcActor" : "dstActor");
  const char *name =
      end->actor == DSP_NONE ? NULL : required(reader, element, is_source ? "srcPort" : "dstPort");
  if (!name)
    return false;
  const char *actor = reader->actors[end->actor].name;
  Named *port = look_up(&reader->port_names, port_key(reader, end->actor, name));
  if (!port)
    return reject(reader, element, "actor '%s' has no port '%s' for channel '%s'", actor, name,
                  channel);
  const char *type = xml_attribute(port->element, "type"), *needed = is_source ? "out" : "in";
  if (type && strcmp(type, needed) != 0)
    return reject(
        reader, element,
        "channel '%s' needs a port of type '%s', but port '%s' of actor '%s' has type '%s'",
        channel, needed, name, actor, type);
  if (port->is_connected && !is_source)
    return reject(reader, element, "channel '%s' is the second to end at port '%s' of actor '%s'",
                  channel, name, actor);
  port->is_connected = true;
  end->port = keep(reader, name);
  return read_sequence(reader, port->element, "rate", end->actor, &end->rate);
}

static bool read_channel(Reader *reader, const XmlElement *element) {
  int number = (int)arrlen(reader->channels);
  if (number == MAX_CHANNELS)
    return reject(reader, element, "the graph has more than %d channels", MAX_CHANNELS);
  const char *name = xml_attribute(element, "name");
  FlowChannel channel = {.name = name ? keep(reader, name)
                                      : arena_format(reader->arena, "channel%d", number),
                         .location = at_line(reader, element->line),
                         .token_size = 1};
  if (!read_end(reader, element, channel.name, true, &channel.from) ||
      !read_end(reader, element, channel.name, false, &channel.to) ||
      !read_optional_count(reader, element, "initialTokens", &channel.tokens) ||
      !read_optional_count(reader, element, "size", &channel.token_size))
    return false;
  shput(reader->channel_names, channel.name, ((Named){element, number, false}));
  arrput(reader->channels, channel);
  return true;
}

// The last one that is marked as the default, or else the last one.
static const XmlElement *chosen_processor(const XmlElement *properties) {
  const XmlElement *last = NULL, *marked = NULL;
  for (const XmlElement *next = xml_child(properties, "processor"); next;
       next = xml_sibling(next)) {
    const char *mark = xml_attribute(next, "default");
    last = next;
    if (mark && (strcmp(mark, "true") == 0 || strcmp(mark, "1") == 0))
      marked = next;
  }
  return marked ? marked : last;
}

static bool read_properties(Reader *reader, const XmlElement *all) {
  for (const XmlElement *next = xml_child(all, "actorProperties"); next; next = xml_sibling(next)) {
    int actor = find_actor(reader, next, "actor");
    const XmlElement *time = xml_child(chosen_processor(next), "executionTime");
    if (actor == DSP_NONE ||
        (time && !read_sequence(reader, time, "time", actor, &reader->actors[actor].time)))
      return false;
  }
  for (const XmlElement *next = xml_child(all, "channelProperties"); next;
       next = xml_sibling(next)) {
    const char *name = xml_attribute(next, "channel");
    const char *size = xml_attribute(xml_child(next, "tokenSize"), "sz");
    const Named *channel = name ? look_up(&reader->channel_names, name) : NULL;
    int64_t bytes = 0;
    if (channel && size && !parse_count(size, &bytes))
      reader->channels[channel->number].token_size = bytes;
  }
  return true;
}

static void fill_in_times(Reader *reader) {
  const FlowActor *first = NULL;
  int count = 0;
  for (int a = 0; a < arrlen(reader->actors); a++) {
    if (reader->actors[a].time.cycle.runs)
      continue;
    DspRun *runs = ARENA_NEW(reader->arena, DspRun, 2);
    runs[0].count = reader->shapes[a].start;
    runs[1].count = reader->shapes[a].element ? reader->shapes[a].cycle : 1;
    reader->actors[a].time =
        (FlowSequence){{runs, runs[0].count > 0}, {runs + 1, 1}, DSP_PRODUCT_OF(1)};
    first = count++ ? first : &reader->actors[a];
  }
  if (first)
    report_at(first->location, MlirDiagnosticWarning,
              "actor '%s' has no execution time, so it takes 0%s", first->name,
              count > 1 ? arena_format(&reader->scratch, "; so do %d more", count - 1) : "");
}

static const FlowGraph *read_graph(Reader *reader, const XmlElement *root) {
  const XmlElement *application = xml_child(root, "applicationGraph");
  const XmlElement *body = xml_child(application, "sdf");
  body = body ? body : xml_child(application, "csdf");
  if (strcmp(root->name, "sdf3") != 0 || !body)
    return reject(reader, application ? application : root,
                  "this is not an SDF3 graph: that is <sdf> or <csdf> in <applicationGraph> in "
                  "<sdf3>"),
           NULL;
  if (!xml_child(body, "actor"))
    return reject(reader, body, "the graph has no actors"), NULL;
  for (const XmlElement *next = xml_child(body, "actor"); next; next = xml_sibling(next))
    if (!read_actor(reader, next))
      return NULL;
  reader->shapes = ARENA_NEW(&reader->scratch, struct Shape, arrlen(reader->actors));
  for (const XmlElement *next = xml_child(body, "channel"); next; next = xml_sibling(next))
    if (!read_channel(reader, next))
      return NULL;
  if (!read_properties(reader, xml_child(application, "sdfProperties")) ||
      !read_properties(reader, xml_child(application, "csdfProperties")))
    return NULL;
  fill_in_times(reader);
  const char *name = xml_attribute(application, "name");
  name = name ? name : xml_attribute(body, "name");
  FlowGraph graph = {.name = keep(reader, name ? name : "graph"),
                     .location = at_line(reader, body->line),
                     .actors = arena_copy(reader->arena, reader->actors,
                                          arrlenu(reader->actors) * sizeof(FlowActor)),
                     .channels = arena_copy(reader->arena, reader->channels,
                                            arrlenu(reader->channels) * sizeof(FlowChannel)),
                     .actor_count = (int)arrlen(reader->actors),
                     .channel_count = (int)arrlen(reader->channels)};
  return arena_copy(reader->arena, &graph, sizeof graph);
}

const FlowGraph *read_sdf3(Arena *arena, MlirContext context, const char *file, const char *text,
                           size_t length) {
  Reader reader = {.arena = arena, .context = context, .file = file};
  XmlDocument document = parse_xml(&reader.scratch, text, length);
  if (!document.root)
    report_at(at_line(&reader, document.line), MlirDiagnosticError, "cannot read the XML: %s",
              document.problem);
  const FlowGraph *graph = document.root ? read_graph(&reader, document.root) : NULL;
  arrfree(reader.actors);
  arrfree(reader.channels);
  shfree(reader.actor_names);
  shfree(reader.port_names);
  shfree(reader.lists);
  shfree(reader.channel_names);
  arena_free(&reader.scratch);
  return graph;
}
