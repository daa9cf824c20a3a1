# Writes man/rbt.1 and a page for each command, from what they print for --help.
function(write_page page summary help)
  execute_process(COMMAND ${HELP2MAN} --no-info --name=${summary} --help-option=${help}
                          --output=man/${page}.1 ${RBT}
                  COMMAND_ERROR_IS_FATAL ANY)
  file(READ man/${page}.1 text)
  string(TOUPPER ${page} title)
  string(REPLACE ".TH RBT " ".TH ${title} " text "${text}")
  string(REPLACE ".SH NAME\nrbt " ".SH NAME\n${page} " text "${text}")
  file(WRITE man/${page}.1 "${text}")
endfunction()

file(MAKE_DIRECTORY man)
execute_process(COMMAND ${RBT} --help OUTPUT_VARIABLE overview COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\n  [a-z]+  +[A-Z][^\n;]*" rows "${overview}")
foreach(row ${rows})
  string(REGEX MATCH "([a-z]+) +(.*)" row "${row}")
  write_page(rbt-${CMAKE_MATCH_1} "${CMAKE_MATCH_2}" "${CMAKE_MATCH_1} --help")
endforeach()
write_page(rbt "unit test generator for C and C++" --help)
