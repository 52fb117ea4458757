# Writes the C source of the wrappers from calls.table, which describes its own format.

function fail(message) {
    print FILENAME ":" FNR ": " message > "/dev/stderr"
    has_failed = 1
    exit 1
}

function rest_of_line(    text) {
    text = $0
    sub(/^ *[a-z]+ +/, "", text)
    return text
}

function read_parameters(    i) {
    parameters = arguments = ""
    fortran_count = 1 # The error code.
    for (i = 2; i <= NF; i++) {
        if (!($i in type_of))
            fail("the parameter " $i " has no type")
        parameters = parameters (i > 2 ? ", " : "") type_of[$i] " " $i
        arguments = arguments (i > 2 ? ", " : "") $i
        fortran_count += 1 + (type_of[$i] ~ /char/) # A string's length follows all the others.
    }
}

function write_hook(name, indent) {
    if (name in hooks)
        print indent hooks[name] ";"
}

function write_body(name) {
    print "typedef int " name "_function(" (parameters ? parameters : "void") ");"
    print "static int wrap_" name "(" (parameters ? parameters ", " : "") name "_function *real, uint64_t site) {"
    print "    static struct call_type call_type = {\"MPI_" name "\", OTF2_REGION_ROLE_" role ", 0};"
    print "    struct call call;"
    print "    if (!" ("begin" in hooks ? hooks["begin"] : "begin_call(&call, &call_type, site)") ")"
    print "        return real(" arguments ");"
    write_hook("local", "    ")
    write_hook("prepare", "    ")
    print "    " ("enter" in hooks ? hooks["enter"] : "log_enter(&call)") ";"
    write_hook("before", "    ")
    print "    int result = real(" arguments ");"
    print "    note_return(&call);"
    if ("flow" in hooks) {
        print "    if (UNLIKELY(tview_flow) && result == MPI_SUCCESS) {"
        print "        const struct call_type *by = &call_type;"
        print "        (void)by;"
        write_hook("flow", "        ")
        print "    }"
    }
    if ("success" in hooks)
        print "    if (result == MPI_SUCCESS)"
    write_hook("success", "        ")
    write_hook("after", "    ")
    print "    end_call(&call);"
    print "    return result;"
    print "}"
}

# ROMIO calls some functions by their MPI_ names, so those are not recorded inside another call.
function may_nest(name) {
    return role != "RMA" && name != "Ialltoall"
}

function write_nested(name) {
    print "static NEVER_INLINE int nest_" name "(" (parameters ? parameters ", " : "") name "_function *real, uint64_t site) {"
    print "    struct outer_call outer = suspend_call();"
    print "    int result = wrap_" name "(" (arguments ? arguments ", " : "") "real, site);"
    print "    resume_call(outer);"
    print "    return result;"
    print "}"
}

function write_c_entry(symbol, name, nests,    wrapper) {
    if (nests)
        write_nested(name)
    wrapper = nests ? "(UNLIKELY(open_frame) ? nest_" name " : wrap_" name ")" : "wrap_" name
    print "EXPORTED int " symbol "(" (parameters ? parameters : "void") ") {"
    print "    static any_function *_Atomic next;"
    print "    any_function *real = next_function(&next, \"" symbol "\", __builtin_return_address(0));"
    print "    return " wrapper "(" (arguments ? arguments ", " : "") "(" name "_function *)real, RETURN_ADDRESS);"
    print "}"
}

function write_fortran_entry(symbol,    i, declared, passed) {
    for (i = 1; i <= fortran_count; i++) {
        declared = declared (i > 1 ? ", " : "") "void *a" i
        passed = passed (i > 1 ? ", " : "") "a" i
    }
    print "EXPORTED void " symbol "(" declared ");"
    print "EXPORTED void " symbol "(" declared ") {"
    print "    static any_function *_Atomic next;"
    print "    any_function *real = next_function(&next, \"" symbol "\", __builtin_return_address(0));"
    print "    struct outer_call outer = open_frame ? suspend_call() : (struct outer_call){0};"
    print "    fortran_site = RETURN_ADDRESS;"
    print "    ((void (*)(" declared "))real)(" passed ");"
    print "    resume_call(outer);"
    print "}"
}

function write_calls(    i, hook) {
    for (i = 1; i <= name_count; i++) {
        print ""
        write_body(names[i])
        write_c_entry("MPI_" names[i], names[i], may_nest(names[i]))
        write_c_entry("PMPI_" names[i], names[i], 0)
        write_fortran_entry("mpi_" tolower(names[i]) "_")
        write_fortran_entry("mpi_" tolower(names[i]) "_f08_")
        if (arguments ~ /baseptr/)
            write_fortran_entry("mpi_" tolower(names[i]) "_cptr_")
    }
    name_count = 0
    split("", hooks)
}

BEGIN {
    print "/* Generated from src/record/mpi/calls.table. */"
    print "#include \"record/mpi/flow.h\""
}

/^ *(#|$)/ { next }

$1 == "type" {
    split(rest_of_line(), halves, / *: */)
    count = split(halves[2], words, " ")
    for (i = 1; i <= count; i++)
        type_of[words[i]] = halves[1]
    next
}

$1 == "role" {
    write_calls()
    role = $2
    next
}

$1 == "call" {
    write_calls()
    name_count = split(rest_of_line(), names, " ")
    next
}

$1 == "takes" {
    read_parameters()
    next
}

$1 ~ /^(begin|local|prepare|enter|before|flow|success|after)$/ {
    hooks[$1] = rest_of_line()
    next
}

{ fail("unknown keyword " $1) }

END {
    if (!has_failed)
        write_calls()
}
