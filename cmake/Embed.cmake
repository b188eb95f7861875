# The script behind kcc_embed_files: writes the files under FOLDER to OUTPUT, as a C table named SYMBOL.

file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*)
set(arrays "")
set(rows "")
foreach(name ${names})
  string(MAKE_C_IDENTIFIER "file_${name}" array)
  file(READ ${FOLDER}/${name} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${array}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${name}\", (const char *)${array}, sizeof ${array} - 1},\n")
endforeach()
file(WRITE ${OUTPUT}
     "#include \"support/embedded.h\"\n${arrays}const EmbeddedFile ${SYMBOL}[] = {\n${rows}    {0},\n};\n")
