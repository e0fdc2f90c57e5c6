# Counts test cases in Meson's testlog.json, and lists those that did not pass.
#
# A program's cases are its lines of TAP. One that prints none is a single case. One that failed
# without a failing case, as by a leak or a timeout, gets one more.

def case_of_line:
    capture("^(?<not>not )?ok\\b[ 0-9]*(- )?(?<name>.*?)\\s*(# SKIP\\s*(?<reason>.*))?$")
    | .verdict = (if .not then "failed" elif .reason then "skipped" else "passed" end);

def cases:
    .name as $program
    | "\(.stdout // "")\n\(.stderr // "")" as $output
    | [$output | split("\n")[] | case_of_line | .name = "\($program): \(.name)"] as $cases
    | ({OK: "passed", EXPECTEDFAIL: "passed", SKIP: "skipped"}[.result] // "failed") as $verdict
    | $cases[],
      if $verdict == "failed" and all($cases[]; .verdict != "failed") then
          {name: $program, $verdict, reason: "\(.result), with exit status \(.returncode)"}
      elif $cases == [] then
          {name: $program, $verdict, reason: ($output | split("\n") | map(select(. != "")) | last)}
      else
          empty
      end;

def count($verdict): map(select(.verdict == $verdict)) | length;

map(cases)
| (.[] | select(.verdict != "passed")
   | "\(.verdict): \(.name)\(if .reason then " (\(.reason))" else "" end)"),
  "\(count("passed")) passed, \(count("failed")) failed, \(count("skipped")) skipped"
