# Reads and picks the fields of CSV lines, for replay and test_compatibility.sh.

# Fields keep their quotes. Returns how many there are.
function split_csv(line, fields,    count) {
    split("", fields)
    line = line ","
    while (match(line, /^("([^"]|"")*"|[^,]*),/)) {
        fields[++count] = substr(line, 1, RLENGTH - 1)
        line = substr(line, RLENGTH + 1)
    }
    return count
}

# Chooses the columns that `picked` gives. Returns false if the header lacks one of the names.
function pick_columns(names, header,    wanted, found, place, i) {
    for (i = split_csv(header, found); i > 0; i--)
        place[found[i]] = i
    column_count = split_csv(names, wanted)
    for (i = 1; i <= column_count; i++) {
        if (!(wanted[i] in place))
            return 0
        columns[i] = place[wanted[i]]
    }
    return 1
}

function picked(line,    fields, result, i) {
    split_csv(line, fields)
    for (i = 1; i <= column_count; i++)
        result = result (i > 1 ? "," : "") fields[columns[i]]
    return result
}
