# dsp_embed(TARGET SYMBOL FILE...) gives TARGET a table `const EmbeddedFile SYMBOL[]` that holds the
# files. The build runs this same file as a script to write the table.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(dsp_embed target symbol)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DOUTPUT=${output} "-DFILES=${ARGN}"
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endfunction()
  return()
endif()

set(text "#include \"dialect/support/embedded.h\"\nconst EmbeddedFile ${SYMBOL}[] = {\n")
foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  file(SIZE ${file} size)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND text "{\"${name}\", (const unsigned char[]){${bytes}0}, ${size}},\n")
endforeach()
file(WRITE ${OUTPUT} "${text}{0}};\n")
