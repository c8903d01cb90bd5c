// What the launcher tells a row_team.
#pragma once

#include "ck_tile/core.hpp"

namespace ck_tile::detail {

/// How a team's pieces lie in its row.
enum class piece_fit {
    aligned, ///< Each is a whole, aligned vector in every matrix.
    whole,   ///< Each lies wholly in the row. A few *loose* elements at its ends are pieces of one.
    masked,  ///< Those at the row's ends may lie partly outside it.
};

/// What a row kernel is compiled for.
struct team_form {
    index_t width;
    index_t held_steps;
    bool has_more_steps; ///< Whether a team may have steps past those.
    piece_fit fit;
    index_t kept_bytes = 0; ///< Of LDS for each column.
    /// Whether a team may have 2^31 columns. Each step then has an origin of its own.
    bool may_be_huge = false;
};

/// Which launch a team is part of. A row that is split by way of a workspace takes three.
enum class row_pass {
    only,
    reduce, ///< Each part of the row has a team, which stores its partial result.
    merge,  ///< The row has one team with no pieces, which merges those and stores the total.
    finish, ///< Each part has a team again, which loads the total.
    resume, ///< In place of the last two: each part has a team again, which merges them all itself.
};

/// What all teams of a launch have in common.
struct team_shape {
    index_t threads = 1; ///< In one block.
    index_t blocks = 1;  ///< The cluster that shares a row.
    index_t steps = 0;
    index_t kept_steps = 0; ///< So many of those that are not held have room in LDS.
    long_index_t n = 0;
    row_pass pass = row_pass::only;
    index_t partials = 0; ///< The workspace has so many results for each row, and then its total.
    std::byte* workspace = nullptr;
    bool prefetches = false; ///< Whether a load also asks the L2 cache for a later step.
    static constexpr index_t bytes_of_partial = 16, threads_of_split = 256;
};

/// A thread's place in its team, and the team's in the launch.
struct team_place {
    long_index_t row;
    index_t part, thread;
    bool exists;
    long_index_t origin = 0;     ///< The column of the first thread's first piece.
    index_t first = 0;           ///< From there to the first element that is part of the row...
    long_index_t length = 0;     ///< ...and to the end of the last piece, in a team that exists.
    index_t head = 0, loose = 0; ///< The team's loose elements before the pieces, and in all.
};

} // namespace ck_tile::detail
