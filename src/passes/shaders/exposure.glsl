// The histogram's bins are evenly spaced in stops of luminance.

const int BINS = 128;
const float LOWEST_STOP = -14.0, STOPS_PER_BIN = 0.25;
