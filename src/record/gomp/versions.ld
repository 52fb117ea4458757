/* The symbol versions of libgomp that have a wrapper. The loader gives a reference without a version
 * the first one here. */
VERSION {
    TVIEW { local: wrap_*; plain_*; __start_*; __stop_*; };
    GOMP_1.0 {};
    GOMP_2.0 {};
    GOMP_4.0 {};
    GOMP_4.5 {};
    GOMP_5.0 {};
    OMP_3.0 {};
}
