#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "runtime/memory/container.h"
#include "runtime/memory/string_table.h"

namespace tosca {
namespace {

// An object's status word stands in for its text.
TEST(StringTable, ForgetsDeadStringsAndLooksOnlyAtYoungOnes) {
  struct EvenOnesLive final : gc::Liveness {
    bool isLive(const Object* object) const override { return object->status % 2 == 0; }
  };
  StringTable table(0);
  std::vector<Object> strings(5000);
  const auto find = [&](uint32_t text, Object* candidate = nullptr) {
    return table.findOrAdd(text % 997, [&](Object* other) { return other->status == text; }, candidate);
  };
  for (uint32_t text = 0; text < strings.size(); text++) {
    strings[text].status = text;
    ASSERT_EQ(find(text, &strings[text]), &strings[text]);
  }
  table.skipOldEntries([](const Object* string) { return string->status >= 3000; });

  table.sweep(gc::CollectionKind::kYoung, EvenOnesLive());
  for (uint32_t text = 0; text < strings.size(); text++) ASSERT_EQ(find(text) != nullptr, text < 3000 || text % 2 == 0);
  table.sweep(gc::CollectionKind::kFull, EvenOnesLive());
  for (uint32_t text = 0; text < strings.size(); text++) ASSERT_EQ(find(text) != nullptr, text % 2 == 0);
}

TEST(StringTable, RoundsAFixedSizeUp) {
  EXPECT_THAT(StringTable(200'000).statistics(), ::testing::HasSubstr("Number of buckets       :    262144 ="));
}

class Container : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root); }

  void put(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text;
  }

  const std::string root = ::testing::TempDir() + "tosca-container-" + std::to_string(getpid());
};

TEST_F(Container, Version2TakesTheLowestLimitOfAnyAncestor) {
  EXPECT_EQ(containerMemoryLimit(root), 0U);
  put("/proc/self/cgroup", "0::/outer/inner\n");
  put("/sys/fs/cgroup/outer/inner/memory.max", "max\n");
  put("/sys/fs/cgroup/outer/memory.max", "1000000\n");
  put("/sys/fs/cgroup/outer/inner/cpu.max", "150000 100000\n");
  put("/sys/fs/cgroup/outer/cpu.max", "max 100000\n");
  EXPECT_EQ(containerMemoryLimit(root), 1'000'000U);
  EXPECT_EQ(containerProcessorLimit(root), 2);
}

TEST_F(Container, ASmallOneGivesMoreThanItsShare) {
  EXPECT_EQ(heapShareOf(100 << 20, 25), 50U << 20);
  EXPECT_EQ(heapShareOf(300 << 20, 25), 126U << 20);
  EXPECT_EQ(heapShareOf(1024 << 20, 25), 256U << 20);
}

TEST_F(Container, Version1MayMountOnlyItsOwnGroup) {
  put("/proc/self/cgroup", "4:memory:/docker/a\n3:cpuset:/\n2:cpu,cpuacct:/docker/a\n0::/\n");
  put("/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  put("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000\n");
  put("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(containerMemoryLimit(root), 0U);
  EXPECT_EQ(containerProcessorLimit(root), 3);
}

}  // namespace
}  // namespace tosca
