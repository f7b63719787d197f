// Brings the front end's and MLIR's diagnostics to the user's handler, in one form.
#include "lib/api/compiler.h"

#include "dialect/support/containers.h"

#include <mlir-c/Diagnostics.h>
#include <stdlib.h>
#include <string.h>

static void hand_over(const DspoptCompiler *compiler, const DspoptDiagnostic *diagnostic) {
  if (compiler->handler)
    compiler->handler(compiler->user, diagnostic);
}

static void deliver(void *user, Severity severity, Position position, const char *message) {
  DspoptCompiler *compiler = user;
  static const DspoptSeverity severities[] = {[SEVERITY_ERROR] = DSPOPT_ERROR,
                                              [SEVERITY_WARNING] = DSPOPT_WARNING,
                                              [SEVERITY_NOTE] = DSPOPT_NOTE,
                                              [SEVERITY_REMARK] = DSPOPT_REMARK};
  Arena scratch = {0};
  Arena *arena = compiler->held ? &compiler->held->arena : &scratch;
  const Source *source = position.source;
  DspoptDiagnostic diagnostic = {.severity = severities[severity],
                                 .file = source ? arena_format(arena, "%s", source->name) : NULL,
                                 .line = position.line,
                                 .column = position.column,
                                 .message = arena_format(arena, "%s", message),
                                 .excerpt =
                                     source && source->text ? source_excerpt(arena, position) : ""};
  if (compiler->held)
    arrput(compiler->held->all, diagnostic);
  else
    hand_over(compiler, &diagnostic);
  arena_free(&scratch);
}

bool refuse(DspoptCompiler *compiler, const char *format, ...) {
  Arena scratch = {0};
  va_list arguments;
  va_start(arguments, format);
  deliver(compiler, SEVERITY_ERROR, (Position){0}, arena_vformat(&scratch, format, arguments));
  va_end(arguments);
  arena_free(&scratch);
  return false;
}

bool is_given(DspoptCompiler *compiler, const void *pointer, const char *what) {
  return compiler && (pointer || refuse(compiler, "the %s is NULL", what));
}

// Takes the last number off FILE:LINE:COL.
static int cut_number(char *position) {
  char *colon = strrchr(position, ':');
  if (!colon)
    return 0;
  *colon = '\0';
  return (int)strtol(colon + 1, NULL, 10);
}

static void hear_runtime(const void *compiler, const DspMessage *message) {
  DspoptDiagnostic diagnostic = {.severity = strcmp(message->severity, "error") == 0 ? DSPOPT_ERROR
                                             : strcmp(message->severity, "note") == 0
                                                 ? DSPOPT_NOTE
                                                 : DSPOPT_WARNING,
                                 .message = message->text,
                                 .excerpt = message->excerpt};
  char *file = message->position ? strdup(message->position) : NULL;
  if (file) {
    diagnostic.column = cut_number(file);
    diagnostic.line = cut_number(file);
    diagnostic.file = file;
  }
  hand_over(compiler, &diagnostic);
  free(file);
}

DspSubject runtime_subject(const DspoptCompiler *compiler) {
  return (DspSubject){.listener = hear_runtime, .context = compiler};
}

static const Source *source_named(DspoptCompiler *compiler, const char *name) {
  const Source ***sources = &compiler->diagnostics.sources;
  for (ptrdiff_t i = 0; i < arrlen(*sources); i++)
    if (strcmp((*sources)[i]->name, name) == 0)
      return (*sources)[i];
  Source unread = {.name = name}; // named by a location in IR
  arrput(*sources, arena_copy(&compiler->arena, &unread, sizeof unread));
  return arrlast(*sources);
}

Position position_of(DspoptCompiler *compiler, MlirLocation location) {
  while (mlirLocationIsACallSite(location))
    location = mlirLocationCallSiteGetCallee(location);
  if (mlirLocationIsAFused(location) && mlirLocationFusedGetNumLocations(location) > 0) {
    MlirLocation *parts =
        ARENA_NEW(&compiler->arena, MlirLocation, mlirLocationFusedGetNumLocations(location));
    mlirLocationFusedGetLocations(location, parts);
    return position_of(compiler, parts[0]);
  }
  if (!mlirLocationIsAFileLineColRange(location))
    return (Position){compiler->source, 1, 1};
  const char *file = mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(location)).data;
  return (Position){source_named(compiler, file),
                    mlirLocationFileLineColRangeGetStartLine(location),
                    mlirLocationFileLineColRangeGetStartColumn(location)};
}

static void append_text(MlirStringRef piece, void *stb_array) {
  char **text = (char **)stb_array;
  for (size_t i = 0; i < piece.length; i++)
    arrput(*text, piece.data[i]);
}

static MlirLogicalResult handle(MlirDiagnostic diagnostic, void *user) {
  DspoptCompiler *compiler = user;
  MlirDiagnosticSeverity given = mlirDiagnosticGetSeverity(diagnostic);
  if (given == MlirDiagnosticRemark && !(compiler->explains && compiler->settings.level >= 2))
    return mlirLogicalResultSuccess();
  static const Severity severities[] = {[MlirDiagnosticError] = SEVERITY_ERROR,
                                        [MlirDiagnosticWarning] = SEVERITY_WARNING,
                                        [MlirDiagnosticNote] = SEVERITY_NOTE,
                                        [MlirDiagnosticRemark] = SEVERITY_REMARK};
  char *text = NULL;
  mlirDiagnosticPrint(diagnostic, append_text, (void *)&text);
  arrput(text, '\0');
  report(&compiler->diagnostics, severities[given],
         position_of(compiler, mlirDiagnosticGetLocation(diagnostic)), "%s", text);
  arrfree(text);
  return mlirLogicalResultSuccess();
}

void attach_diagnostics(DspoptCompiler *compiler) {
  compiler->diagnostics = (Diagnostics){.sink = deliver, .user = compiler};
  mlirContextAttachDiagnosticHandler(compiler->context, handle, compiler, NULL);
}
