# Forces between particles. A position or a velocity has three coordinates.

def squared_length(v) { return reduce(|sum, c| sum + c * c, 0, v); }

def lennard_jones(offset, cutoff, repulsion, attraction) {
  let squared = squared_length(offset);
  let sixth = 1 / squared^3;
  let strength = sixth * (repulsion * sixth - attraction) / squared;
  return offset * where(squared < cutoff^2, strength, 0);
}

# The force on each particle from its neighbours, whose indices are its column of `neighbours`.
def molecular_dynamics(positions: f32[64, 3], neighbours: i32[8, 64], cutoff: f32, repulsion: f32,
                       attraction: f32) {
  return map(|particle| reduce(|force, other| force + lennard_jones(particle.0 - other, cutoff,
                                                                    repulsion, attraction),
                               0, map(|index| positions[index], particle.1)),
             zip(positions, transpose(neighbours)));
}

# `softening` keeps it finite at a distance of 0.
def pull(offset, mass, softening) {
  let squared = squared_length(offset) + softening;
  return offset * (mass / (squared * sqrt(squared)));
}

def moved(position, velocity, acceleration, dt) {
  return position + (velocity + 0.5 * dt * acceleration) * dt, velocity + dt * acceleration;
}

def gravity_step(positions, velocities, masses, softening, dt) {
  let bodies = zip(positions, masses);
  return map(|body| moved(body.0, body.1,
                          reduce(add, 0, map(|other| pull(other.0 - body.0, other.1, softening),
                                             bodies)),
                          dt),
             zip(positions, velocities));
}

# The positions and the velocities after one step.
def nbody(positions: f32[64, 3], velocities: f32[64, 3], masses: f32[64], softening: f32, dt: f32) {
  return gravity_step(positions, velocities, masses, softening, dt);
}
