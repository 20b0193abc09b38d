proto_lib = static_library('proto', 'codes.c', 'host.c', 'near_name.c',
                           include_directories: root_inc, pic: true, gnu_symbol_visibility: 'hidden')
proto_dep = declare_dependency(link_with: proto_lib, include_directories: root_inc)

# The wire: only the client library and daemon/server use it.
protobuf_dep = dependency('libprotobuf-c')
messages = custom_target('messages',
  input: 'gpuc.proto',
  output: ['gpuc.pb-c.c', 'gpuc.pb-c.h'],
  command: [find_program('protoc-c', 'protoc'), '--proto_path=@CURRENT_SOURCE_DIR@',
            '--c_out=@OUTDIR@', '@INPUT@'],
)
wire_lib = static_library('wire', messages, 'contents.c', 'frame.c',
                          dependencies: [proto_dep, protobuf_dep], pic: true,
                          gnu_symbol_visibility: 'hidden')
wire_dep = declare_dependency(link_with: wire_lib, sources: messages[1],
                              dependencies: [proto_dep, protobuf_dep])
