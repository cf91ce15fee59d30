#include "present/result_table.hpp"
