// Where the program's __shared__ arrays lie. The emulator's __shared__ puts a tag into their
// symbols, and the symbol table gives their names, places and sizes.
#pragma once

#include "ck_tile/emulator/allocations.hpp"

#include <cstdio>
#include <link.h>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ck_tile::detail::emulator {

struct lds_symbol {
    std::string name;
    std::size_t offset, bytes; ///< In its module's thread-local storage.
};

/// The identifier that ends a mangled name, where it follows its length.
[[gnu::cold]] inline std::string_view last_identifier(std::string_view mangled) {
    for (std::size_t length = 1; length < mangled.size(); ++length) {
        const std::size_t start = mangled.size() - length;
        if (mangled.substr(0, start).ends_with(std::to_string(length)) && mangled[start] > '9') {
            return mangled.substr(start);
        }
    }
    return mangled;
}

template <typename T>
std::vector<T> read_table(std::FILE* file, std::size_t offset, std::size_t bytes) {
    std::vector<T> table(bytes / sizeof(T));
    const bool found = std::fseek(file, static_cast<long>(offset), SEEK_SET) == 0;
    table.resize(found ? std::fread(table.data(), sizeof(T), table.size(), file) : 0);
    return table;
}

/// Empty for a stripped file.
[[gnu::cold]] inline std::vector<lds_symbol> read_lds_symbols(const char* path) {
    std::vector<lds_symbol> found;
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path, "rb"), std::fclose);
    if (!file) {
        return found;
    }
    const auto header = read_table<Elf64_Ehdr>(file.get(), 0, sizeof(Elf64_Ehdr)).at(0);
    const auto sections =
        read_table<Elf64_Shdr>(file.get(), header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    for (const Elf64_Shdr& section : sections) {
        if (section.sh_type != SHT_SYMTAB) {
            continue;
        }
        const Elf64_Shdr& strings = sections.at(section.sh_link);
        const auto names = read_table<char>(file.get(), strings.sh_offset, strings.sh_size);
        for (const auto& symbol :
             read_table<Elf64_Sym>(file.get(), section.sh_offset, section.sh_size)) {
            if (ELF64_ST_TYPE(symbol.st_info) != STT_TLS || symbol.st_size == 0) {
                continue;
            }
            // A guard variable carries the tag of the object that it guards.
            const std::string_view name = &names.at(symbol.st_name);
            const std::size_t tag = name.rfind("B11ck_tile_lds");
            if (tag != std::string_view::npos && !name.starts_with("_ZGV")) {
                found.push_back({std::string(last_identifier(name.substr(0, tag))), symbol.st_value,
                                 symbol.st_size});
            }
        }
    }
    return found;
}

/// The calling host thread's copies. A module with no such symbols gives all of its storage.
[[gnu::cold]] inline std::vector<region> find_lds_arrays() {
    std::vector<region> arrays;
    const auto visit = [](dl_phdr_info* module, std::size_t, void* result) __attribute__((cold)) {
        static std::mutex mutex;
        static std::map<std::string, std::vector<lds_symbol>> symbols;
        if (module->dlpi_tls_data != nullptr) {
            const std::lock_guard lock(mutex);
            const char* path = *module->dlpi_name != 0 ? module->dlpi_name : "/proc/self/exe";
            const auto [entry, is_new] = symbols.try_emplace(path);
            if (is_new) {
                entry->second = read_lds_symbols(path);
            }
            auto& found = *static_cast<std::vector<region>*>(result);
            const auto storage = reinterpret_cast<std::uintptr_t>(module->dlpi_tls_data);
            for (const lds_symbol& symbol : entry->second) {
                const std::uintptr_t begin = storage + symbol.offset;
                found.push_back({begin, begin + symbol.bytes, symbol.name.c_str(), true});
            }
            for (int i = 0; entry->second.empty() && i < module->dlpi_phnum; ++i) {
                if (module->dlpi_phdr[i].p_type == PT_TLS) {
                    found.push_back(
                        {storage, storage + module->dlpi_phdr[i].p_memsz, "__shared__"});
                }
            }
        }
        return 0;
    };
    dl_iterate_phdr(visit, &arrays);
    return arrays;
}

} // namespace ck_tile::detail::emulator
