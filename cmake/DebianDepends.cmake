# Read by CPack: sets Depends to the packages that `binaries` need. CPack's own search for them
# cannot leave a file out.

if(CPACK_GENERATOR STREQUAL "DEB")
  # dpkg-shlibdeps insists on being in a source package.
  set(scratch ${CPACK_PACKAGE_DIRECTORY}/_CPack_Packages)
  file(WRITE ${scratch}/debian/control "")
  execute_process(COMMAND dpkg-shlibdeps -O ${binaries} WORKING_DIRECTORY ${scratch}
                  OUTPUT_VARIABLE depends OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "shlibs:Depends=" "" CPACK_DEBIAN_PACKAGE_DEPENDS "${depends}")
endif()
