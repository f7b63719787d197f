# Distances between points.

def squared_distance(p, q) { return reduce(add, 0, map(|c| (c.0 - c.1)^2, zip(p, q))); }

# From each place to one.
def nearest_neighbour(latitudes: f32[500], longitudes: f32[500], latitude: f32, longitude: f32) {
  return map(|place| sqrt((place.0 - latitude)^2 + (place.1 - longitude)^2),
             zip(latitudes, longitudes));
}

# The state is the least distance so far, the index of its centre, and the next index.
def keep_nearer(best, distance) {
  if distance < best.0 { return distance, best.2, best.2 + 1; }
  return best.0, best.1, best.2 + 1;
}

# The assignment step of k-means: the nearest centre of each point. A point is a column of
# `features`.
def kmeans(features: f32[6, 200], centres: f32[5, 6]) {
  return map(|point| reduce(keep_nearer, (1e30, 0, 0),
                            map(|centre| squared_distance(point, centre), centres)).1,
             transpose(features));
}
