// The elements and attributes of an XML text, with their lines. Entities and defaults cannot be
// declared, so nothing expands, and nothing outside the text is ever read.
#ifndef DSP_FLOW_XML_H
#define DSP_FLOW_XML_H

#include "dialect/support/arena.h"

typedef struct XmlElement {
  const char *name;        // without a namespace
  const char **attributes; // names and values in turn, and then NULL
  int line;
  struct XmlElement *parent, *first_child, *next;
} XmlElement;

typedef struct {
  const XmlElement *root; // NULL if there is a problem
  const char *problem;
  int line;
} XmlDocument;

XmlDocument parse_xml(Arena *arena, const char *text, size_t length);

// These give NULL for what is not there. A NULL element has nothing.
const char *xml_attribute(const XmlElement *element, const char *name);
const XmlElement *xml_child(const XmlElement *element, const char *name);
// The next of the same name.
const XmlElement *xml_sibling(const XmlElement *element);

#endif
