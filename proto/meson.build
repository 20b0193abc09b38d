proto_sources = files('codes.c')
proto_lib = static_library('proto', proto_sources, include_directories: root_inc, pic: true,
                           gnu_symbol_visibility: 'hidden')
proto_dep = declare_dependency(link_with: proto_lib, include_directories: root_inc)
