#!/usr/bin/env bash
# Sourced by the benchmarks that run MPI jobs, which stay on this machine.
export LC_ALL=C OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo UCX_TLS=self,sm

median() {
    sort -g "$1" | awk '{ values[NR] = $1 } END { print (values[int((NR + 1) / 2)] + values[int(NR / 2) + 1]) / 2 }'
}

# calculate FORMAT EXPRESSION
calculate() {
    awk "BEGIN { printf \"$1\\n\", $2 }"
}
