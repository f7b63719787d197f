// Packets cut through the routers, along x and then along y. A link serves them in the order in
// which their heads reach it, and one that has to wait does so in the router.
#include "lib/soc/machine.h"

#include <math.h>

Tile tile_of(const Core *core) {
  return (Tile){core->site->core->x, core->site->core->y};
}

Tile central_tile(const Machine *m) {
  const Platform *platform = m->design->platform;
  const PlatformCore *core =
      &platform->cores[platform->controller == DSP_NONE ? platform->io : platform->controller];
  return (Tile){core->x, core->y};
}

Link *link_at(const Machine *m, Tile tile, Heading heading) {
  int index = (tile.y * m->design->platform->mesh.width) + tile.x;
  return &m->links[(index * LINKS_PER_TILE) + heading];
}

Tile neighbour(Tile tile, Heading heading) {
  return (Tile){tile.x + (heading == EAST) - (heading == WEST),
                tile.y + (heading == SOUTH) - (heading == NORTH)};
}

static Heading heading_of(const Event *packet) {
  if (packet->whereabouts == AT_SOURCE)
    return FROM_TILE;
  if (packet->at.x != packet->goal.x)
    return packet->at.x < packet->goal.x ? EAST : WEST;
  if (packet->at.y != packet->goal.y)
    return packet->at.y < packet->goal.y ? SOUTH : NORTH;
  return TO_TILE;
}

double forward_packet(Machine *m, Event packet) {
  const PlatformMesh *mesh = &m->design->platform->mesh;
  Heading heading = heading_of(&packet);
  Link *link = link_at(m, packet.at, heading);
  double flits =
      packet.bytes > 0 ? flits_of(mesh, (double)packet.bytes) : (double)mesh->header_flits;
  double start = fmax(m->now, link->free_at), duration = fmax(flits, 1) * mesh->per_flit;
  *link = (Link){start + duration, link->busy + duration, link->packets + 1,
                 link->bytes + packet.bytes};
  packet.time = heading == TO_TILE ? link->free_at : start + mesh->per_hop;
  packet.whereabouts = heading == TO_TILE ? AT_HOME : ON_THE_WAY;
  packet.at = neighbour(packet.at, heading);
  post_event(m, packet);
  return link->free_at;
}

void send_packet(Machine *m, Event packet, Tile from, Tile to) {
  packet.time = fmax(packet.time, m->now);
  packet.whereabouts = AT_SOURCE;
  packet.at = from;
  packet.goal = to;
  post_event(m, packet);
}
