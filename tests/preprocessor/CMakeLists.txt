kcc_add_test(preprocessor LIBRARIES kcc_frontend
  SOURCES fixture.c cuda_test.c diagnostics_test.c include_test.c literal_test.c macro_test.c missing_test.c)
kcc_add_test(preprocessor_gcc SOURCES fixture.c gcc_test.c LIBRARIES kcc_frontend NO_PACK)
kcc_add_test(source_files SOURCES files_test.c LABELS device)
add_dependencies(test_source_files kcc_cli)
