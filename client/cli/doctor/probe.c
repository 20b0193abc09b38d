/* Why a card is not found. Each needs a kernel driver, a device node that the user may open, and an
 * OpenCL driver; the first that it lacks is reported, with the package that supplies it. */
#include "cli/doctor/probe.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum distribution {
    DEBIAN_12,
    DEBIAN, /* 13 or later, and whatever is not recognized */
    UBUNTU_22,
    UBUNTU, /* 24.04 or later */
    N_DISTRIBUTIONS
};

/* The lists are patterns for glob. */
struct vendor {
    unsigned long pci_id;
    const char *name;
    const char *kernel_drivers;
    const char *nodes;
    const char *opencl_drivers;
    const char *kernel_advice[N_DISTRIBUTIONS];
    const char *node_advice;
    const char *opencl_advice[N_DISTRIBUTIONS];
};

#define ICD_FOLDER "/etc/OpenCL/vendors/"
#define MESA_DRIVERS ICD_FOLDER "{mesa,rusticl}.icd"
#define BY_FAMILY(debian, ubuntu)      \
    {                                  \
        debian, debian, ubuntu, ubuntu \
    }

/* Mesa's drivers are never advised: they have no 64-bit atomics, and 25.0 fails the self-test. */
#define ROCM_FROM_APT "Run: sudo apt install rocm-opencl-icd"
#define ROCM_FROM_AMD                                                                        \
    "Add AMD's ROCm repository, as https://rocm.docs.amd.com describes; then run: sudo apt " \
    "install rocm-opencl-runtime"
#define ROCM_FROM_EITHER ROCM_FROM_APT ". For a card newer than that package: " ROCM_FROM_AMD
#define INTEL_FROM_APT "Run: sudo apt install intel-opencl-icd"
#define INTEL_FROM_INTEL                 \
    "Install Intel's own packages from " \
    "https://github.com/intel/compute-runtime/releases, since Debian 13 has none."

static const struct vendor nvidia = {
    .pci_id = 0x10DE,
    .name = "NVIDIA",
    .kernel_drivers = "nvidia",
    .nodes = "/dev/nvidia{ctl,[0-9]*,-uvm}",
    /* The daemon finds the library even with no .icd file. */
    .opencl_drivers =
        "/usr/{lib,lib64,lib/*,lib/*/nvidia/current,local/nvidia/lib64}/libnvidia-opencl.so.1",
    .kernel_advice = BY_FAMILY(
        "Enable non-free, run: sudo apt install nvidia-driver nvidia-opencl-icd; then reboot.",
        "Run: sudo ubuntu-drivers install (which picks an nvidia-driver package); then reboot."),
    .node_advice = "Run: sudo nvidia-modprobe -u -c 0. In a container, pass --gpus all.",
    .opencl_advice = BY_FAMILY(
        "Run: sudo apt install nvidia-opencl-icd. In a container, set "
        "NVIDIA_DRIVER_CAPABILITIES=compute.",
        "Run: sudo apt install libnvidia-compute-N, where N is the version of your nvidia-driver "
        "package. In a container, set NVIDIA_DRIVER_CAPABILITIES=compute."),
};

static const struct vendor amd = {
    .pci_id = 0x1002,
    .name = "AMD",
    .kernel_drivers = "{amdgpu,radeon}",
    .nodes = "/dev/{dri/renderD*,kfd}",
    .opencl_drivers = ICD_FOLDER "amd*.icd",
    .kernel_advice = BY_FAMILY(
        "Enable non-free-firmware, run: sudo apt install firmware-amd-graphics; then reboot.",
        "Run: sudo apt install linux-firmware; then reboot."),
    .node_advice = "In a container, pass --device /dev/dri --device /dev/kfd.",
    .opencl_advice = {[DEBIAN_12] = ROCM_FROM_AMD,
                      [DEBIAN] = ROCM_FROM_EITHER,
                      [UBUNTU_22] = ROCM_FROM_AMD,
                      [UBUNTU] = ROCM_FROM_EITHER},
};

static const struct vendor intel = {
    .pci_id = 0x8086,
    .name = "Intel",
    .kernel_drivers = "{i915,xe}",
    .nodes = "/dev/dri/renderD*",
    .opencl_drivers = ICD_FOLDER "{intel,intel_legacy*,intel-neo}.icd",
    .kernel_advice = BY_FAMILY(
        "Enable non-free-firmware, run: sudo apt install firmware-misc-nonfree; then reboot.",
        "Run: sudo apt install linux-firmware; then reboot."),
    .node_advice = "In a container, pass --device /dev/dri.",
    .opencl_advice = {[DEBIAN_12] = INTEL_FROM_APT,
                      [DEBIAN] = INTEL_FROM_INTEL,
                      [UBUNTU_22] = INTEL_FROM_APT,
                      [UBUNTU] = INTEL_FROM_APT},
};

static const struct vendor *const vendors[] = {&nvidia, &amd, &intel};

static const char *root(void)
{
    const char *folder = getenv("GPUC_DOCTOR_ROOT");
    return folder ? folder : "";
}

static glob_t find(const char *pattern)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s%s", root(), pattern);
    glob_t found = {0};
    glob(path, GLOB_BRACE, NULL, &found);
    return found;
}

static bool exists(const char *pattern)
{
    glob_t found = find(pattern);
    bool any = found.gl_pathc > 0;
    globfree(&found);
    return any;
}

/* The start of a small file; empty if it cannot be read. */
struct file_text {
    char text[1024];
};

static struct file_text read_file(const char *folder, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/%s", folder, name);
    struct file_text contents = {{0}};
    FILE *file = fopen(path, "re");
    if (file) {
        contents.text[fread(contents.text, 1, sizeof(contents.text) - 1, file)] = '\0';
        fclose(file);
    }
    return contents;
}

static unsigned long read_hex(const char *folder, const char *name)
{
    return strtoul(read_file(folder, name).text, NULL, 16);
}

static enum distribution distribution(void)
{
    /* Derived distributions give their parent's code name too. */
    struct file_text release = read_file(root(), "etc/os-release");
    if (strcasestr(release.text, "ubuntu"))
        return strstr(release.text, "jammy") ? UBUNTU_22 : UBUNTU;
    return strstr(release.text, "bookworm") ? DEBIAN_12 : DEBIAN;
}

static bool examine_nodes(const struct doctor_report *report, const struct vendor *vendor,
                          const char *card)
{
    glob_t nodes = find(vendor->nodes);
    bool usable = nodes.gl_pathc > 0;
    if (!usable)
        doctor_report_add(report, SEVERITY_WARNING, vendor->node_advice, "%s has no device node",
                          card);
    for (size_t i = 0; usable && i < nodes.gl_pathc; i++) {
        usable = access(nodes.gl_pathv[i], R_OK | W_OK) == 0;
        if (!usable)
            doctor_report_add(report, SEVERITY_WARNING,
                              "Run: sudo usermod -aG render,video $USER; then log in again.",
                              "%s: you may not open %s", card, nodes.gl_pathv[i] + strlen(root()));
    }
    globfree(&nodes);
    return usable;
}

static void examine_user_side(struct doctor_report *report, const struct vendor *vendor,
                              const char *card)
{
    bool has_nodes = examine_nodes(report, vendor, card);
    if (!exists(vendor->opencl_drivers)) {
        doctor_report_add(report, SEVERITY_WARNING, vendor->opencl_advice[distribution()],
                          "%s has no OpenCL driver%s", card,
                          vendor != &nvidia && exists(MESA_DRIVERS)
                              ? " but Mesa's, which cannot run everything"
                              : "");
    } else if (has_nodes) {
        doctor_report_add(report, SEVERITY_OK, NULL, "%s has its drivers", card);
        report->n_ready_cards++;
    }
}

static void examine_card(struct doctor_report *report, const struct vendor *vendor,
                         const char *folder)
{
    const char *slot = strrchr(folder, '/') + 1;
    char card[NAME_MAX + 64];
    char bound[PATH_MAX];
    snprintf(card, sizeof(card), "%s card %04lx:%04lx at %s", vendor->name, vendor->pci_id,
             read_hex(folder, "device"), slot);
    snprintf(bound, sizeof(bound), "/sys/bus/pci/drivers/%s/%s", vendor->kernel_drivers, slot);
    if (exists(bound))
        examine_user_side(report, vendor, card);
    else
        doctor_report_add(report, SEVERITY_WARNING, vendor->kernel_advice[distribution()],
                          "%s is not run by a kernel driver that supports OpenCL", card);
}

static bool is_gpu_class(unsigned long pci_class)
{
    enum {
        DISPLAY_CONTROLLER = 0x03,
        ACCELERATOR = 0x12
    };
    return pci_class >> 16 == DISPLAY_CONTROLLER || pci_class >> 16 == ACCELERATOR;
}

/* Gives how many there are. */
static int examine_cards(struct doctor_report *report)
{
    int n_cards = 0;
    glob_t slots = find("/sys/bus/pci/devices/*");
    for (size_t i = 0; i < slots.gl_pathc; i++) {
        const char *folder = slots.gl_pathv[i];
        for (size_t k = 0; k < ARRAY_LEN(vendors) && is_gpu_class(read_hex(folder, "class")); k++)
            if (read_hex(folder, "vendor") == vendors[k]->pci_id) {
                examine_card(report, vendors[k], folder);
                n_cards++;
            }
    }
    globfree(&slots);
    return n_cards;
}

static void examine_wsl(const struct doctor_report *report)
{
    char advice[512];
    snprintf(advice, sizeof(advice),
             "NVIDIA's driver has no OpenCL under WSL, so use Linux itself, or the CPU. For an "
             "Intel card: %s",
             intel.opencl_advice[distribution()]);
    if (exists("/dev/dxg"))
        doctor_report_add(report, SEVERITY_WARNING, advice,
                          "this is WSL, which shares the GPU through /dev/dxg");
    else
        doctor_report_add(report, SEVERITY_WARNING,
                          "Use WSL 2, run wsl --update, and install the card's driver in Windows.",
                          "this is WSL, and it shares no GPU: there is no /dev/dxg");
}

static void examine_registered_drivers(const struct doctor_report *report)
{
    glob_t files = find(ICD_FOLDER "*.icd");
    for (size_t i = 0; i < files.gl_pathc; i++)
        doctor_report_add(report, SEVERITY_OK, NULL, "OpenCL driver %s is registered",
                          files.gl_pathv[i] + strlen(root()));
    if (files.gl_pathc == 0 && report->n_ready_cards == 0)
        doctor_report_add(report, SEVERITY_WARNING,
                          "To compute on the CPU, run: sudo apt install pocl-opencl-icd",
                          "no OpenCL driver is registered in " ICD_FOLDER);
    globfree(&files);
    if (getenv("OCL_ICD_VENDORS"))
        doctor_report_add(
            report, SEVERITY_WARNING, "Unset it unless you mean to hide other drivers.",
            "OCL_ICD_VENDORS replaces " ICD_FOLDER " with %s", getenv("OCL_ICD_VENDORS"));
}

static void examine_without_bus(struct doctor_report *report)
{
    if (exists("/dev/nvidiactl")) /* a sandbox may pass the card in and hide the bus */
        examine_user_side(report, &nvidia, "NVIDIA card");
    else
        doctor_report_add(
            report, SEVERITY_WARNING,
            "In a virtual machine or container, pass the card through. Without one, gpuc "
            "computes on the CPU.",
            "no GPU found: no NVIDIA, AMD or Intel card is on the PCI bus");
}

void probe_machine(struct doctor_report *report)
{
    if (strcasestr(read_file(root(), "proc/sys/kernel/osrelease").text, "microsoft"))
        examine_wsl(report);
    else if (examine_cards(report) == 0)
        examine_without_bus(report);
    examine_registered_drivers(report);
}
