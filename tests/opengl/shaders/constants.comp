#version 450
// Writes out push constants of every layout, in the order of their words.

struct Pair {
    int first;
    float second;
};

layout(push_constant) uniform Constants {
    layout(row_major) mat2 rows;
    mat2x4 columns;
    uint list[3];
    Pair pairs[2];
} given;

layout(binding = 7) writeonly buffer Target {
    float words[];
};

void main()
{
    for (int i = 0; i < 4; i++)
        words[i] = given.rows[i % 2][i / 2];
    for (int i = 0; i < 8; i++)
        words[4 + i] = given.columns[i / 4][i % 4];
    for (int i = 0; i < 3; i++)
        words[12 + i] = uintBitsToFloat(given.list[i]);
    for (int i = 0; i < 2; i++) {
        words[15 + 2 * i] = intBitsToFloat(given.pairs[i].first);
        words[16 + 2 * i] = given.pairs[i].second;
    }
}
