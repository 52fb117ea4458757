// Writes a file through a stream, and reads it back.
#include "record/tview.h"

#include <fstream>

int main() {
    tview_counter("started", 1);
    {
        std::ofstream out("numbers");
        for (int line = 0; line < 10000; line++)
            out << line << '\n';
    }
    std::ifstream in("numbers");
    for (int number; in >> number;) {
    }
}
