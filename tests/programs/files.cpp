// Writes a file through a stream, and reads it back.
#include "record/tview.h"

#include <cstdio>
#include <fstream>
#include <iostream>

int main(int argc, char **) {
    tview_counter("started", 1);
    {
        std::ofstream out("numbers");
        for (int line = 0; line < 10000; line++)
            out << line << '\n';
    }
    // std::cin looks at each byte with getc and ungetc before it takes it.
    if (argc > 1 && !std::freopen("numbers", "r", stdin))
        return 1;
    std::ifstream file("numbers");
    for (int number; (argc > 1 ? std::cin : file) >> number;) {
    }
}
