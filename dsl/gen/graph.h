// Instantiation of graphs. The body of a graph runs at compile time: it makes nodes and joins their
// terminals. Nested graphs and initial tokens only relay, and are gone once all is assembled.
#ifndef DSP_GEN_GRAPH_H
#define DSP_GEN_GRAPH_H

#include "dialect/flow/ops.h"
#include "dsl/gen/stream.h"

// One end of a channel.
typedef struct Terminal {
  struct Node *node;
  const char *name;
  const Item *item;  // NULL while it is not known
  const Item *whole; // of a def: its array, which may move as one token instead of as rows
  bool is_connected;
  Position connected_at;   // or else declared
  struct Terminal *source; // of an input
  // Of an output that relays: the input that it passes on, after these tokens if they are set.
  struct Terminal *relayed;
  Value tokens;
  // Of an actor.
  Phased rate;
  bool is_single; // it declares no rate, so a firing sees one token rather than an array of them
  int index;      // among its ports of that direction
} Terminal;

// A port, or an array of ports.
typedef struct {
  const char *name;
  PortDirection direction;
  Terminal *terminals;
  int count;
  bool is_array;
  int slot;
} Socket;

// An actor or a graph; or a view of some of their sockets, which has only those.
typedef struct Node {
  Socket *sockets;
  int socket_count;
  const char *name;
  bool is_named; // after a variable, rather than after its declaration
  Position position;
  const struct Node *parent; // the nested graph that it is part of
  const Frame *frame;        // whose variables are its fields
  int errors_before;
  // Of an actor.
  ActorInfo info;
  Values state;
  MlirBlock body;
  const Stage *stream; // that is yet to be instantiated
  MlirValue handle;
} Node;

typedef struct {
  const Node *modifier;
  const char *name;
  int slot; // in the modifier's frame
  Setting setting;
} GraphParameter;

typedef struct Assembly {
  Node *current;     // the actor or the graph whose body is being generated
  Node **actors;     // stb_ds array
  Terminal **relays; // stb_ds array of inputs
  GraphParameter parameters[DSP_MAX_PARAMETERS];
  int parameter_count;
} Assembly;

// graph.c

bool in_graph(const Gen *gen);
// NULL after an error.
Node *new_node(Gen *gen, const char *name);
Value node_value(Node *node);
// Adds `count` terminals for tokens of `item`.
Socket *add_socket(Gen *gen, Node *node, const char *name, PortDirection direction, int count,
                   const Item *item);
// The type of a port's tokens, and the length of its array or else 0. NULL after an error.
const Item *declared_port(Gen *gen, const Stmt *port, int *count);
void gen_graph_port(Gen *gen, const Stmt *port);
// Instantiates the actor or the graph that the current frame stands for.
Value gen_node_body(Gen *gen);
// A connection, or a stream or a function as an actor.
Value gen_node(Gen *gen, const Expr *expr);
// A `for` or a `while`, turn by turn.
void unroll_loop(Gen *gen, const Stmt *loop);
void name_node(Value node, const char *name);
Value gen_node_field(Gen *gen, Value node, Token name);
Value gen_port_element(Gen *gen, Value node, const Expr *index);

// Only a graph sees these.
extern const Builtin graph_builtins[];

// actor.c

// False, after an error, unless it is a whole number from `least` on that is known now.
bool to_known_count(Gen *gen, Value value, const char *what, int64_t least, int64_t *count);
Value multiply_parameter(Gen *gen, Value x, Value y);
void gen_actor_port(Gen *gen, const Stmt *port);
void gen_setting(Gen *gen, const Stmt *sets);
void gen_time(Gen *gen, const Stmt *time);

// firing.c

void gen_firing(Gen *gen, const Stmt *fire);

// adapters.c

// Each makes an actor of a stage. That of a stream waits until its input's type is known.
Value function_as_actor(Gen *gen, const Stage *stage);
Value stream_as_actor(Gen *gen, const Stage *stage);
// `input` may be NULL.
void instantiate_stream(Gen *gen, Node *node, const Item *input);

// assembly.c

// Builds the operations of the graph `entry`, and returns the names of its parameters.
ParameterNames assemble(Gen *gen, Value entry);

#endif
