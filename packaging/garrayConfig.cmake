# find_package(garray) defines garray::garray. COMPONENTS io adds garray::io, for checkpoints.
# Those are static, and garray::garray_shared and garray::io_shared are the shared libraries.
# The flags come from the pkg-config modules beside this file.
include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
if(CMAKE_CXX_COMPILER_LOADED)
  set(_garray_language CXX)
else()
  set(_garray_language C)
endif()
find_dependency(MPI COMPONENTS ${_garray_language})

get_filename_component(_garray_modules "${CMAKE_CURRENT_LIST_DIR}/../../pkgconfig" ABSOLUTE)

function(_garray_import target module)
  set(saved "$ENV{PKG_CONFIG_PATH}")
  set(ENV{PKG_CONFIG_PATH} "${_garray_modules}:${saved}")
  pkg_check_modules(_garray_${target} QUIET IMPORTED_TARGET ${module})
  set(ENV{PKG_CONFIG_PATH} "${saved}")
  if(NOT _garray_${target}_FOUND)
    set(garray_NOT_FOUND_MESSAGE
        "For the cause, run: PKG_CONFIG_PATH=${_garray_modules} pkg-config --print-errors ${module}"
        PARENT_SCOPE)
  elseif(NOT TARGET garray::${target})
    add_library(garray::${target} INTERFACE IMPORTED)
    target_link_libraries(garray::${target} INTERFACE
                          PkgConfig::_garray_${target} MPI::MPI_${_garray_language})
    if(CMAKE_CXX_COMPILER_LOADED)
      target_compile_features(garray::${target} INTERFACE cxx_std_20)
    endif()
  endif()
endfunction()

_garray_import(garray garray)
_garray_import(garray_shared garray-shared)
if(NOT TARGET garray::garray)
  set(garray_FOUND FALSE)
  return()
endif()
foreach(_garray_component IN LISTS garray_FIND_COMPONENTS)
  set(garray_NOT_FOUND_MESSAGE
      "garray has no component ${_garray_component}. It has io if HDF5 was there to build with.")
  if(_garray_component STREQUAL "io" AND EXISTS "${_garray_modules}/garray-io.pc")
    _garray_import(io garray-io)
    _garray_import(io_shared garray-io-shared)
  endif()
  if(TARGET garray::${_garray_component})
    set(garray_${_garray_component}_FOUND TRUE)
  elseif(garray_FIND_REQUIRED_${_garray_component})
    set(garray_FOUND FALSE)
    return()
  endif()
endforeach()
