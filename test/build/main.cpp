// GoogleTest's main, with an exit status for "nothing failed, but some tests found no GPU".
// Matching the output in ctest instead would report a failure beside a skip as skipped.
#include <gtest/gtest.h>

#include <string_view>

namespace {

constexpr int skipped_status = 77;

class MissingGpuListener : public ::testing::EmptyTestEventListener {
  public:
    explicit MissingGpuListener(bool& missing) : missing_(missing) {}

    void OnTestPartResult(const ::testing::TestPartResult& result) override {
        const std::string_view message = result.message();
        missing_ |= result.skipped() && message.find("no GPU") != std::string_view::npos;
    }

  private:
    bool& missing_;
};

} // namespace

int main(int argc, char** argv) {
    ::testing::InitGoogleTest(&argc, argv);
    bool missing_gpu = false;
    ::testing::UnitTest::GetInstance()->listeners().Append(new MissingGpuListener(missing_gpu));
    const int status = RUN_ALL_TESTS();
    return status == 0 && missing_gpu ? skipped_status : status;
}
