// Real classes: all of java.base, read from the installed JDK.
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "tests/classfile/class_set.h"

namespace tosca::classfile {
namespace {

Bytes readFile(const std::filesystem::path& path, Arena& arena) {
  size_t size = std::filesystem::file_size(path);
  void* bytes = arena.allocate(size);
  std::ifstream(path, std::ios::binary).read(static_cast<char*>(bytes), static_cast<std::streamsize>(size));
  return {static_cast<const uint8_t*>(bytes), size};
}

TEST(JdkClasses, AllOfJavaBaseParsesAndVerifies) {
  std::string folder = testing::TempDir() + "tosca-java-base-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  setenv("JDK", TOSCA_JDK_HOME, 1);
  setenv("FOLDER", folder.c_str(), 1);
  ASSERT_EQ(std::system(
                R"("$JDK/bin/jimage" extract --include 'regex:/java.base/.*class' --dir "$FOLDER" "$JDK/lib/modules")"),
            0);

  ScratchArena arena;
  ClassSet classes;
  std::vector<const ClassFile*> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    ParseResult result = parse(readFile(entry.path(), arena), arena, {.expectedName = "", .privileged = true});
    if (entry.path().filename() == "module-info.class") {
      EXPECT_EQ(result.error.value().kind, Error::Kind::kNoClassDefFoundError);
    } else if (result.error) {
      ADD_FAILURE() << result.error->message;
    } else {
      classes.add(*files.emplace_back(result.file));
    }
  }
  std::filesystem::remove_all(folder);
  EXPECT_GT(files.size(), 5000U);

  uint16_t annotations = 0;
  for (const ClassFile* file : files) {
    if (auto error = classes.verify(*file)) ADD_FAILURE() << error->message;
    for (const MethodInfo& method : file->methods) annotations |= method.vmAnnotations;
    for (const FieldInfo& field : file->fields) annotations |= field.vmAnnotations;
  }
  EXPECT_EQ(annotations, 2 * static_cast<int>(VmAnnotation::kStable) - 1) << "java.base uses every one";
}

}  // namespace
}  // namespace tosca::classfile
