# find_package(garray) defines garray::garray. The COMPONENTS io, linear and fortran add garray::io,
# for checkpoints, garray::linear, for dense products, and garray::fortran. Those are static, and
# each has a shared twin whose name ends in _shared.
# The flags come from the pkg-config modules beside this file.
include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
if(CMAKE_CXX_COMPILER_LOADED)
  set(_garray_language CXX)
elseif(CMAKE_C_COMPILER_LOADED OR NOT CMAKE_Fortran_COMPILER_LOADED)
  set(_garray_language C)
else()
  set(_garray_language Fortran)
endif()
find_dependency(MPI COMPONENTS ${_garray_language})

get_filename_component(_garray_modules "${CMAKE_CURRENT_LIST_DIR}/../../pkgconfig" ABSOLUTE)

function(_garray_import target module language)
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
                          PkgConfig::_garray_${target} MPI::MPI_${language})
    if(language STREQUAL "CXX")
      target_compile_features(garray::${target} INTERFACE cxx_std_20)
    endif()
  endif()
endfunction()

_garray_import(garray garray ${_garray_language})
_garray_import(garray_shared garray-shared ${_garray_language})
if(NOT TARGET garray::garray)
  set(garray_FOUND FALSE)
  return()
endif()
foreach(_garray_component IN LISTS garray_FIND_COMPONENTS)
  set(garray_NOT_FOUND_MESSAGE
      "garray has no component ${_garray_component}. It has io, linear and fortran if HDF5, a BLAS \
and gfortran were there to build with.")
  if(EXISTS "${_garray_modules}/garray-${_garray_component}.pc")
    set(_garray_its_language ${_garray_language})
    if(_garray_component STREQUAL "fortran")
      set(_garray_its_language Fortran)
      find_dependency(MPI COMPONENTS Fortran)
    endif()
    _garray_import(${_garray_component} garray-${_garray_component} ${_garray_its_language})
    _garray_import(${_garray_component}_shared garray-${_garray_component}-shared
                   ${_garray_its_language})
  endif()
  if(TARGET garray::${_garray_component})
    set(garray_${_garray_component}_FOUND TRUE)
  elseif(garray_FIND_REQUIRED_${_garray_component})
    set(garray_FOUND FALSE)
    return()
  endif()
endforeach()
