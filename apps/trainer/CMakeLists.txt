add_executable(mien-train main.cpp)
target_link_libraries(mien-train PRIVATE mien_commands mien_train)
