// Collects libxml2's SAX events. Its own tree would lose the lines past 65535.
#include "lib/flow/xml.h"

#include <libxml/SAX2.h>
#include <libxml/parserInternals.h>
#include <string.h>
#include <threads.h>

enum { MAX_DEPTH = 256, MAX_ELEMENTS = 2000000, MAX_ATTRIBUTES = 1000 };

typedef struct {
  Arena *arena;
  xmlParserCtxtPtr parser;
  XmlDocument document;
  XmlElement *open, *closed; // the innermost element that is open, and its latest child
  int depth, count;
} Collector;

static void stop(Collector *collector, const char *problem) {
  if (!collector->document.problem)
    collector->document =
        (XmlDocument){.problem = problem, .line = xmlSAX2GetLineNumber(collector->parser)};
  xmlStopParser(collector->parser);
}

static void open_element(void *user, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                         int namespace_count, const xmlChar **namespaces, int attribute_count,
                         int default_count, const xmlChar **attributes) {
  (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)default_count;
  enum { NAME, VALUE = 3, VALUE_END, FIELDS };
  Collector *collector = user;
  Arena *arena = collector->arena;
  XmlElement *element = ARENA_NEW(arena, XmlElement, 1);
  *element = (XmlElement){.name = arena_format(arena, "%s", name),
                          .attributes = ARENA_NEW(arena, const char *, 2 * attribute_count + 1),
                          .line = xmlSAX2GetLineNumber(collector->parser),
                          .parent = collector->open};
  for (const char **next = element->attributes; attribute_count-- > 0; attributes += FIELDS) {
    *next++ = arena_format(arena, "%s", attributes[NAME]);
    *next++ = arena_string(arena, (const char *)attributes[VALUE],
                           (size_t)(attributes[VALUE_END] - attributes[VALUE]));
  }
  if (collector->closed)
    collector->closed->next = element;
  else if (collector->open)
    collector->open->first_child = element;
  else
    collector->document.root = element;
  collector->open = element;
  collector->closed = NULL;
  if (++collector->depth > MAX_DEPTH)
    stop(collector, "its elements are nested more than 256 deep");
  if (++collector->count > MAX_ELEMENTS)
    stop(collector, "it has more than two million elements");
}

static void close_element(void *user, const xmlChar *name, const xmlChar *prefix,
                          const xmlChar *uri) {
  (void)name, (void)prefix, (void)uri;
  Collector *collector = user;
  collector->closed = collector->open;
  collector->open = collector->open->parent;
  collector->depth--;
}

static void refuse_entity(void *user, const xmlChar *name, int type, const xmlChar *public_id,
                          // NOLINTNEXTLINE(readability-non-const-parameter): libxml2's type
                          const xmlChar *system_id, xmlChar *content) {
  (void)name, (void)type, (void)public_id, (void)system_id, (void)content;
  stop(user, "it declares an entity, which is not supported");
}

// A default is repeated in every element that omits it, so it would grow as an entity does.
static void refuse_default(void *user, const xmlChar *element, const xmlChar *name, int type,
                           int presence, const xmlChar *value, xmlEnumerationPtr choices) {
  (void)element, (void)name, (void)type, (void)presence;
  xmlFreeEnumeration(choices);
  if (value)
    stop(user, "it declares a default for an attribute, which is not supported");
}

// libxml2 2.12 made the error const.
#if LIBXML_VERSION >= 21200
typedef const xmlError XmlError;
#else
typedef xmlError XmlError;
#endif

static void keep_error(void *user, XmlError *error) {
  Collector *collector = user;
  // After a DTD that was not read, libxml2 would just drop an unknown entity from its value.
  bool matters = error->level == XML_ERR_FATAL || error->code == XML_WAR_UNDECLARED_ENTITY;
  if (matters && !collector->document.problem)
    collector->document = (XmlDocument){
        .problem = arena_string(collector->arena, error->message, strcspn(error->message, "\n")),
        .line = error->line > 0 ? error->line : 1};
}

// libxml2 compares an element's attributes in pairs before it reports them. They are counted here
// by their quotes, up to the next '<', which no value can hold. Returns 0 if no element has too
// many.
static int line_of_crowded_element(const char *text, size_t length) {
  int line = 1, attributes = 0;
  char previous = '\0';
  for (const char *c = text; c < text + length; c++) {
    line += *c == '\n';
    attributes = *c == '<' ? 0 : attributes + (previous == '=' && (*c == '"' || *c == '\''));
    if (attributes > MAX_ATTRIBUTES)
      return line;
    if (!IS_BLANK_CH(*c))
      previous = *c;
  }
  return 0;
}

XmlDocument parse_xml(Arena *arena, const char *text, size_t length) {
  int crowded = line_of_crowded_element(text, length);
  if (crowded)
    return (XmlDocument){.problem = "an element has more than 1000 attributes", .line = crowded};
  static once_flag once = ONCE_FLAG_INIT;
  call_once(&once, xmlInitParser);
  Collector collector = {.arena = arena, .parser = xmlCreateMemoryParserCtxt(text, (int)length)};
  if (!collector.parser)
    return (XmlDocument){.problem = "it is empty", .line = 1};
  // A list of phases may be longer than libxml2 allows by default. Its limit guards against
  // entities that grow, and the only ones replaced here are the five predefined.
  xmlCtxtUseOptions(collector.parser, XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_NOENT);
  // libxml2 loads a DTD or an entity only through handlers that are left out here.
  *collector.parser->sax = (xmlSAXHandler){.initialized = XML_SAX2_MAGIC,
                                           .startElementNs = open_element,
                                           .endElementNs = close_element,
                                           .entityDecl = refuse_entity,
                                           .attributeDecl = refuse_default,
                                           .serror = keep_error};
  collector.parser->userData = &collector;
  // Faults of the encoding bypass the parser, and go to this thread's handler or standard error.
  xmlStructuredErrorFunc host_handler = xmlStructuredError;
  void *host_context = xmlStructuredErrorContext;
  xmlSetStructuredErrorFunc(&collector, keep_error);
  if (xmlParseDocument(collector.parser) != 0 || !collector.document.root)
    stop(&collector, "it is not well formed");
  xmlSetStructuredErrorFunc(host_context, host_handler);
  xmlFreeDoc(collector.parser->myDoc);
  xmlFreeParserCtxt(collector.parser);
  if (collector.document.problem)
    collector.document.root = NULL;
  return collector.document;
}

const char *xml_attribute(const XmlElement *element, const char *name) {
  for (const char **pair = element ? element->attributes : NULL; pair && *pair; pair += 2)
    if (strcmp(pair[0], name) == 0)
      return pair[1];
  return NULL;
}

static const XmlElement *first_named(const XmlElement *element, const char *name) {
  while (element && strcmp(element->name, name) != 0)
    element = element->next;
  return element;
}

const XmlElement *xml_child(const XmlElement *element, const char *name) {
  return element ? first_named(element->first_child, name) : NULL;
}

const XmlElement *xml_sibling(const XmlElement *element) {
  return first_named(element->next, element->name);
}
