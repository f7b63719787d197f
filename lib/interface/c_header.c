// Writes the header that declares a C interface.
#include "lib/interface/c_header.h"

#include "dialect/support/containers.h"

#include <ctype.h>
#include <string.h>

bool is_c_keyword(const char *name) {
  // Of C and C++, with the macros and types that a user's file is likely to have.
  static const char words[] =
      " alignas alignof and asm auto bool break case catch char class complex const continue "
      "default"
      " delete do double else enum errno explicit export extern false float for friend goto I if"
      " inline int linux long mutable namespace new not operator or private protected public "
      "register"
      " restrict return short signed size_t sizeof static struct switch template this throw true "
      "try"
      " typedef typename typeof union unix unsigned using virtual void volatile while xor ";
  size_t length = strlen(name);
  for (const char *found = strstr(words, name); length && found; found = strstr(found + 1, name))
    if (found[-1] == ' ' && found[length] == ' ')
      return true;
  return false;
}

char *c_identifier(Arena *arena, const char *text) {
  char *name = arena_format(arena, "%s%s", isdigit((unsigned char)text[0]) ? "_" : "", text);
  for (char *c = name; *c; c++)
    if (!isascii((unsigned char)*c) || !isalnum((unsigned char)*c))
      *c = '_';
  return name;
}

static char *capitals(Arena *arena, const char *text) {
  char *name = c_identifier(arena, text);
  for (char *c = name; *c; c++)
    *c = (char)toupper((unsigned char)*c);
  return name;
}

// A name that the header itself could also use gets an underscore.
const char *parameter_name(Header *header, const Port *port) {
  const char *name = c_identifier(&header->arena, port->name);
  const char *suffix = strrchr(name, '_');
  bool clashes =
      is_c_keyword(name) || strcmp(name, "work") == 0 ||
      strncmp(name, "result", strlen("result")) == 0 ||
      (suffix && (strcmp(suffix, "_len") == 0 || strncmp(suffix, "_dim", strlen("_dim")) == 0));
  return clashes ? arena_format(&header->arena, "%s_", name) : name;
}

const char *append_argument(Header *header, const char *list, const char *type, const char *name,
                            const char *suffix) {
  return arena_format(&header->arena, "%s%s%s%s%s", list, list[0] ? ", " : "", type, name, suffix);
}

const char *with_c_type(Header *header, const char *format, DspElement element) {
  return arena_format(&header->arena, format, dsp_element_info(element)->c_type);
}

static const char *parameter_list(Header *header, bool with_pointers) {
  const char *arrays = "";
  const char *scalars = "";
  for (int i = 0; i < header->interface->parameter_count; i++) {
    const Port *port = &header->interface->parameters[i];
    const char *name = parameter_name(header, port);
    const char *scalar = with_c_type(header, "%s ", port->element);
    if (port->shape.rank == 0 && category_of(port->element) == DSP_COMPLEX)
      scalars = append_argument(header, append_argument(header, scalars, scalar, name, "_re"),
                                scalar, name, "_im");
    else if (port->shape.rank == 0)
      scalars = append_argument(header, scalars, scalar, name, "");
    else if (with_pointers)
      arrays = append_argument(header, arrays, with_c_type(header, "const %s *", port->element),
                               name, "");
    for (int axis = 0; axis < port->shape.rank; axis++)
      if (port->shape.lengths[axis] == DYNAMIC)
        arrays = append_argument(
            header, arrays, "size_t ", name,
            port->shape.rank == 1 ? "_len" : arena_format(&header->arena, "_dim%d", axis));
  }
  return scalars[0] ? append_argument(header, arrays, scalars, "", "") : arrays;
}

void write_macro(Header *header, const char *name, const char *suffix, int64_t value) {
  if (value != DYNAMIC)
    fprintf(header->out, "#define %s_%s%s%s %lld\n", header->macro, capitals(&header->arena, name),
            suffix[0] ? "_" : "", suffix, (long long)value);
}

static void write_macros(Header *header) {
  const CInterface *interface = header->interface;
  for (int i = 0; i < interface->parameter_count; i++)
    if (interface->parameters[i].shape.rank > 0)
      write_macro(header, parameter_name(header, &interface->parameters[i]), "LEN",
                  shape_size(&interface->parameters[i].shape));
  for (int i = 0; i < interface->result_count; i++)
    write_macro(header, interface->results[i].name, "LEN",
                shape_size(&interface->results[i].port.shape));
  write_macro(header, "work", "SIZE", interface->work_size);
}

static void write_size_functions(Header *header) {
  const CInterface *interface = header->interface;
  const char *sizes = parameter_list(header, false);
  sizes = sizes[0] ? sizes : "void";
  for (int i = 0; i < interface->result_count; i++) {
    const CResult *result = &interface->results[i];
    fprintf(header->out, "\n/* The %snumber of %s elements in `%s`. */\nsize_t %s_%s_len(%s);\n",
            result->is_counted ? "greatest possible " : "", element_name(result->port.element),
            result->name, interface->name, result->name, sizes);
    for (int axis = 0; result->port.shape.rank > 1 && axis < result->port.shape.rank; axis++)
      fprintf(header->out, "size_t %s_%s_dim%d(%s);\n", interface->name, result->name, axis, sizes);
  }
  fprintf(header->out,
          "\n/* The bytes of `work`, which must be aligned to 64 and may be NULL if this is 0. */\n"
          "size_t %s_work_size(%s);\n",
          interface->name, sizes);
}

static void write_function(Header *header) {
  const CInterface *interface = header->interface;
  const char *list = parameter_list(header, true);
  for (int i = 0; i < interface->result_count; i++) {
    const CResult *result = &interface->results[i];
    list = append_argument(header, list, with_c_type(header, "%s *", result->port.element),
                           result->name, "");
    if (result->is_counted)
      list = append_argument(header, list, "size_t *", result->name, "_count");
  }
  fprintf(
      header->out,
      "\n/* Returns 0, or a negative error code. Arrays are row-major, with the parts of complex\n"
      "   numbers interleaved, and results must not overlap anything else. */\n"
      "int %s(%s);\n",
      interface->name, append_argument(header, list, "void *", "work", ""));
}

static void write_quoted(FILE *out, const char *text) {
  for (; *text; text++) {
    if (strncmp(text, "{}", 2) == 0) { // the details stay inside the object
      fputs("...", out);
      text++;
    } else if (strchr("\"\\?", *text)) {
      fprintf(out, "\\%c", *text);
    } else {
      fprintf(out, (unsigned char)*text < ' ' ? "\\%03o" : "%c", (unsigned char)*text);
    }
  }
}

static void write_messages(const Header *header, const DspCheck *checks, int count) {
  FILE *out = header->out;
  fprintf(out,
          "\nstatic inline const char *%s_error_message(int code) {\n  switch (code) {\n"
          "  case 0: return \"no error\";\n",
          header->name);
  for (int i = 0; i < count; i++) {
    fprintf(out, "  case %d: return \"", -(i + 1));
    write_quoted(out, checks[i].position);
    fputs(": ", out);
    write_quoted(out, checks[i].message);
    fputs("\";\n", out);
  }
  fputs("  default: return \"unknown error code\";\n  }\n}\n", out);
}

static void write_preface(FILE *out, const CInterface *interface, const char *memory) {
  fprintf(out, "/* Generated by dsp-opt. Calls with different %s may run at once.\n", memory);
  if (interface->threads)
    fprintf(out,
            "   A long call uses up to %d threads, which allocate, and end before it returns.\n",
            interface->threads);
  if (interface->uses_fftw)
    fputs("   This code calls FFTW, which allocates, and keeps its plans for later calls.\n", out);
  fprintf(out, "   %sLink with %s%s-lm. */\n",
          interface->threads || interface->uses_fftw ? "" : "This code does not allocate. ",
          interface->threads ? "-pthread " : "", interface->uses_fftw ? "-lfftw3 -lfftw3f " : "");
}

Header begin_header(FILE *out, const char *name, const CInterface *interface, const char *memory) {
  Header header = {.out = out, .interface = interface, .name = name};
  header.macro = capitals(&header.arena, name);
  write_preface(out, interface, memory);
  fprintf(out,
          "#ifndef %s_DSP_H\n#define %s_DSP_H\n\n"
          "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n\n"
          "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n",
          header.macro, header.macro);
  return header;
}

// With threads, there is more than one stack.
static void write_footprint(Header *header) {
  const Footprint *footprint = &header->interface->footprint;
  fputs("\n/* The bytes that the object takes, not counting the C functions that it calls. */\n",
        header->out);
  write_macro(header, "footprint", "CODE", footprint->code);
  write_macro(header, "footprint", "CONSTANTS", footprint->constants);
  write_macro(header, "footprint", "STACK",
              header->interface->threads ? DYNAMIC : footprint->stack);
}

void end_header(Header *header, const DspCheck *checks, int check_count) {
  write_footprint(header);
  if (header->interface->has_destroy)
    fprintf(header->out,
            "\n/* Frees whatever is kept between calls. More calls may follow. */\n"
            "void %s_destroy(void);\n",
            header->name);
  write_messages(header, checks, check_count);
  fputs("\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n", header->out);
  arena_free(&header->arena);
}

void write_c_header(FILE *out, const CInterface *interface, const DspCheck *checks,
                    int check_count) {
  Header header = begin_header(out, interface->name, interface, "work areas");
  write_macros(&header);
  write_size_functions(&header);
  write_function(&header);
  end_header(&header, checks, check_count);
}
