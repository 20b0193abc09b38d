/* Rendering on the CPU's OpenCL device: against Mesa's OpenGL, and over many renderers' lives. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "session.h"

static void start(void)
{
    session_start(ARGS("--device", "cpu"));
}

#ifdef HAVE_OSMESA
#include <GL/osmesa.h>

enum {
    WIDTH = 640,
    HEIGHT = 480,
};

static const void *data_of(const char *text)
{
    return eval_value(text)->arrays->data;
}

/* The same camera as CAMERA, from OpenGL's own matrix functions. */
static void opengl_set_camera(double distance)
{
    const double near = 0.5, top = near * 0.41421356237309503; /* tan(45 / 2) */
    glMatrixMode(GL_PROJECTION);
    glFrustum(-top * WIDTH / HEIGHT, top * WIDTH / HEIGHT, -top, top, near, 10);
    glMatrixMode(GL_MODELVIEW);
    glTranslated(0, 0, -distance);
    glRotated(140, 0.2, 1, 0);
}

#define CAMERA                                                              \
    "model=rotate(140, [0.2, 1, 0]), view=look_at([0, 0, %g], [0, 0, 0]), " \
    "projection=perspective(45, 640 / 480, 0.5, 10)"

static void opengl_set_texture(void)
{
    const gpuc_array *image = eval_value("skin[::-1, :, :3]")->arrays;
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, (int)image->shape[1], (int)image->shape[0], 0, GL_RGB,
                 GL_UNSIGNED_BYTE, image->data);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glEnable(GL_TEXTURE_2D);
}

/* Names OpenGL's picture `reference`, with its top row first. */
static void opengl_draw_spot(double distance)
{
    static uint8_t pixels[HEIGHT][WIDTH][4];
    OSMesaContext context = OSMesaCreateContextExt(OSMESA_RGBA, 24, 0, 0, NULL);
    ck_assert(context && OSMesaMakeCurrent(context, pixels, GL_UNSIGNED_BYTE, WIDTH, HEIGHT));
    OSMesaPixelStore(OSMESA_Y_UP, 0);
    opengl_set_camera(distance);
    opengl_set_texture();
    glEnable(GL_DEPTH_TEST);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_TEXTURE_COORD_ARRAY);
    glVertexPointer(3, GL_FLOAT, 0, data_of("spot_vertices.position"));
    glTexCoordPointer(2, GL_FLOAT, 0, data_of("spot_vertices.uv"));
    const gpuc_array *indices = eval_value("spot_triangles.indices")->arrays;
    glDrawElements(GL_TRIANGLES, (int)gpuc_array_count(indices), GL_UNSIGNED_INT, indices->data);
    glFinish();
    put_array("reference", &(gpuc_array){NULL, GPUC_U8, 3, {HEIGHT, WIDTH, 4}, pixels});
    OSMesaDestroyContext(context);
}

/* From afar, and from so close that the near plane cuts the model open. */
START_TEST(spot_agrees_with_opengl)
{
    const char *mesh = data_path("meshes/spot/spot_triangulated.obj");
    if (!mesh)
        return;
    double distance = _i == 0 ? 3 : 1;
    ck_assert_int_eq(GPUCLI("put", "spot", mesh).status, 0);
    ck_assert_int_eq(GPUCLI("put", "skin", data_path("meshes/spot/spot_texture.png")).status, 0);
    assert_eval("len(spot_triangles.indices)", "5856");
    opengl_draw_spot(distance);
    assert_ok(eval_status(test_format("own = render(spot_vertices, spot_triangles, 640, 480, "
                                      "textures=skin, filter=\"nearest\", " CAMERA ")",
                                      distance)));
    const gpuc_array *own = eval_value("own")->arrays;
    const uint32_t *ours = own->data, *theirs = data_of("reference");
    int covered = 0, same_coverage = 0, same_color = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        covered += ours[i] || theirs[i];
        same_coverage += ours[i] && theirs[i];
        same_color += ours[i] && ours[i] == theirs[i];
    }
    printf("Of %d pixels that either covers, both cover %d and %d are equal\n", covered,
           same_coverage, same_color);
    ck_assert_int_gt(covered, WIDTH * HEIGHT / 8);
    ck_assert_double_ge(same_coverage, 0.995 * covered);
    ck_assert_double_ge(same_color, 0.98 * covered);
}
END_TEST
#else
START_TEST(spot_agrees_with_opengl)
{
    fprintf(stderr, "SKIP %s: the tests were built without OSMesa\n", tcase_name());
}
END_TEST
#endif

static const char *const pyramid = "v 0 1 0\nv 1 0 0\nv 0 0 1\nv -1 0 0\nf 1 3 2\nf 1 4 3\n";

/* Leaves with its frames still queued, each of a new size. */
static void come_and_go(int round)
{
    gpuc_connection *conn = session_connect();
    for (int frame = 0; frame < 3; frame++) {
        gpuc_handle image;
        gpuc_request request = {
            sizeof(request),
            .text = test_format("render(m_vertices, m_triangles, %d, 40)", 30 + 3 * round + frame)};
        assert_ok(gpuc_queue(conn, &request, &image, 1, &session.err));
    }
    assert_ok(round % 2 ? gpuc_sync(conn, &session.err) : gpuc_flush(conn, &session.err));
    gpuc_disconnect(conn);
}

START_TEST(renderers_come_and_go_without_a_leak)
{
    enum {
        N_PROCESSES = 8
    };
    const char *mesh = temp_file("mesh.obj", pyramid, strlen(pyramid));
    ck_assert_int_eq(GPUCLI("put", "m", mesh).status, 0);
    pid_t processes[N_PROCESSES];
    for (int i = 0; i < N_PROCESSES; i++)
        processes[i] =
            program_start(ARGS(gpucli_path, "render", mesh, "--size", "48x32", "--frames", "5",
                               "-o", temp_path(test_format("%d-%%d.png", i))),
                          NULL, NULL, NULL);
    for (int round = 0; round < 100; round++)
        come_and_go(round);
    for (int i = 0; i < N_PROCESSES; i++)
        ck_assert_int_eq(program_wait(processes[i]), 0);
    ck_assert_int_eq(GPUCLI("rm", "m_vertices", "m_triangles").status, 0);
    assert_eventually(counter("bytes_resident") == 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("render_device");
    TCase *device = tcase_create("device");
    tcase_add_checked_fixture(device, start, session_stop);
    tcase_set_timeout(device, 300);
    tcase_add_loop_test(device, spot_agrees_with_opengl, 0, 2);
    tcase_add_test(device, renderers_come_and_go_without_a_leak);
    suite_add_tcase(suite, device);
    return suite;
}
