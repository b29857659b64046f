#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

#include "sceneprior/io/files.hpp"

namespace sceneprior {
namespace {

namespace fs = std::filesystem;

/// A glob is tried against the file's name and every longer tail of its path.
bool matches(const std::string& path, const std::string& glob) {
  for (std::size_t start = 0; start != std::string::npos; start = path.find('/', start + 1)) {
    if (fnmatch(glob.c_str(), path.c_str() + start + (path[start] == '/' && glob[0] != '/' ? 1 : 0), 0) == 0)
      return true;
  }
  return false;
}

}  // namespace

FileList find_files(const std::vector<std::string>& paths, const std::function<bool(std::string_view)>& wanted,
                    const std::vector<std::string>& globs) {
  FileList found;
  for (const std::string& given : paths) {
    std::error_code error;
    // "a/../b" is not "b" if a is a link, so only paths without ".." are tidied.
    const fs::path root = given.find("..") == std::string::npos ? fs::path(given).lexically_normal() : fs::path(given);
    const fs::file_status status = fs::status(root, error);
    if (status.type() == fs::file_type::not_found)
      throw Error(fmt::format("{}: there is no such file or folder; check the path", given));
    if (!fs::is_directory(status)) {
      found.files.push_back({root, true});
      continue;
    }
    // Each folder is entered once, so loops of links end. Links wait, so that a folder goes by its own name.
    std::set<std::pair<bool, std::string>> waiting{{false, root}};
    std::set<std::string> entered;
    while (!waiting.empty()) {
      const std::string folder = waiting.extract(waiting.begin()).value().second;
      if (!entered.insert(fs::canonical(folder, error)).second) continue;
      for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
           entry.increment(error)) {
        std::error_code ignored;
        const std::string path = folder == "." ? entry->path().filename() : entry->path();
        const bool hidden = path[path.rfind('/') + 1] == '.';
        if (entry->is_directory(ignored)) {
          if (!hidden) waiting.emplace(entry->is_symlink(ignored), path);
        } else if (!hidden && wanted(path) &&
                   (globs.empty() || std::ranges::any_of(globs, std::bind_front(matches, path)))) {
          found.files.push_back({path});
        } else {
          ++found.others;
          if (!hidden && !wanted(path)) found.other_extensions.insert(extension_of(path));
        }
      }
      if (error) found.files.push_back({folder, true});
    }
  }
  std::ranges::stable_sort(found.files, {}, &FoundFile::path);
  if (!found.files.empty()) {
    const std::string& first = found.files.front().path;
    found.common_folder.assign(first.begin(), std::ranges::mismatch(first, found.files.back().path).in1);
    found.common_folder.resize(found.common_folder.rfind('/') + 1);
  }
  return found;
}

std::vector<std::string> read_path_list(const std::string& path) {
  std::ifstream file(path);
  if (path != "-" && !file) throw Error(fmt::format("{}: the list of files cannot be read; check the path", path));
  std::vector<std::string> paths;
  for (std::string line; std::getline(path == "-" ? std::cin : file, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    if (!line.empty()) paths.push_back(line);
  }
  return paths;
}

}  // namespace sceneprior
