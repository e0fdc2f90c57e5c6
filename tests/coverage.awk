# Sums gcovr's CSV by folder, as a Markdown table. The folders of control/ and sdk/ count apart.

function row(name, lines, ran) {
    printf "| %s | %d | %d | %.1f%% |\n", name, lines, lines - ran, 100 * ran / lines
}

BEGIN {
    FS = ","
}

NR > 1 && $2 > 0 {
    split($1, parts, "/")
    folder = parts[1] (parts[1] ~ /^(control|sdk)$/ ? "/" parts[2] : "")
    if (!(folder in lines))
        folders[++count] = folder
    lines[folder] += $2
    ran[folder] += $3
    all_lines += $2
    all_ran += $3
}

END {
    print "| folder | lines | never run | run |"
    print "|---|--:|--:|--:|"
    for (i = 1; i <= count; i++)
        row("`" folders[i] "`", lines[folders[i]], ran[folders[i]])
    row("all", all_lines, all_ran)
}
