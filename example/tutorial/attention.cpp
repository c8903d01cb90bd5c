#include "tutorial/attention.hpp"
#include "fmha/report.hpp"

int main(int argc, char** argv) {
    using namespace ck_tile;
    ArgParser flags;
    flags.insert("b", "2", "sequences")
        .insert("h", is_emulated() ? "2" : "32", "heads of Q")
        .insert("h_k", is_emulated() ? "1" : "8", "heads of K and V, a divisor of -h")
        .insert("s", is_emulated() ? "300" : "8192", "length of each sequence");
    return example::run_main(flags, argc, argv, [&] {
        const auto size = [&](const char* name, index_t most) {
            return static_cast<index_t>(flags.get_checked_int(name, 1, most));
        };
        const index_t length = size("s", 1 << 20), columns = tutorial::Attention::size;
        const fmha::Options o{
            size("b", 1024), size("h", 128), size("h_k", 128), length,
            length,          columns,        columns,          attention_mask::causal()};
        if (o.heads % o.kv_heads != 0) {
            throw std::invalid_argument("-h_k must divide -h");
        }
        fmha::open_device(o, 1);
        fmha::Problem<bf16_t> problem(o);
        const auto on = problem.args();
        fmha::measure(is_emulated() ? 0 : 10, is_emulated() ? 1 : 50, fmha::work_of(problem),
                      [&](hipStream_t) {
                          tutorial::attend(on.q.data, on.k.data, on.v.data, on.o.data, o.batch,
                                           o.heads, o.kv_heads, length);
                      });
        return fmha::report(problem.check_forward(fmha::check_step(o)));
    });
}
