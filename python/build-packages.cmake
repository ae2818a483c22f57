# Names all the Debian packages that a build by pip lacks, since CMake stops at the first. It is no error, because
# a library may have come from elsewhere.
set(wanted g++ pkg-config libboost1.81-dev libcurl4-openssl-dev libespeak-ng-dev libfast-float-dev libfmt-dev
  libhwy-dev libicu-dev liblo-dev libsamplerate0-dev libsdl2-dev libsndfile1-dev libtomlplusplus-dev libxxhash-dev
  nlohmann-json3-dev)
if(Python_EXECUTABLE AND NOT EXISTS "${Python_INCLUDE_DIR}/Python.h")
  list(APPEND wanted python3-dev)
endif()

execute_process(COMMAND dpkg-query --show "--showformat= \${Package}=\${db:Status-Status}" ${wanted}
  OUTPUT_VARIABLE installed RESULT_VARIABLE status ERROR_QUIET)
set(missing "")
foreach(package ${wanted})
  string(FIND "${installed}" " ${package}=installed" place)
  if(place EQUAL -1)
    string(APPEND missing " ${package}")
  endif()
endforeach()
if(NOT status MATCHES "^[0-9]+$")
  message(NOTICE "Mien needs your system's equivalents of these Debian packages:${missing}")
elseif(missing)
  message(NOTICE "Mien's build needs packages that are missing. Install them by:\n\n  sudo apt-get install${missing}\n")
endif()
