/* As a library, it defines names of POSIX with types of its own. As a program, it calls them. */
#undef _GNU_SOURCE
#include <stdio.h>

struct triple {
    double values[3];
};

int getline(FILE *from, char *to, int size);
struct triple pread(long a, long b, long c, long d, long e, long f, long g, double h);

#ifdef LIBRARY
int getline(FILE *from, char *to, int size) {
    return fgets(to, size, from) != NULL;
}

struct triple pread(long a, long b, long c, long d, long e, long f, long g, double h) {
    return (struct triple){{(double)(a + b + c + d + e + f), (double)g, h}};
}
#else
int main(void) {
    for (char line[80]; getline(stdin, line, sizeof line);)
        fputs(line, stdout);
    struct triple result = pread(1, 2, 3, 4, 5, 6, 7, 0.5);
    printf("%g %g %g\n", result.values[0], result.values[1], result.values[2]);
    return 0;
}
#endif
