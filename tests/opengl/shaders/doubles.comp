#version 450
// ES has no doubles.

layout(binding = 0) buffer Numbers {
    double number;
};

void main()
{
    number *= 2.0;
}
